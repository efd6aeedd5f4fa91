// Update the nodes of concepts, retired ones too. Of the group labels, only `old_label` is semlbd's.
// `semlbd_user_label` records that the user had set a label before it became the concept's group label.
UNWIND $rows AS row
MATCH (c) WHERE elementId(c) = row.element_id AND c.cui = row.properties.cui
WITH c, row, [label IN [row.old_label] WHERE NOT label IN [row.label, coalesce(c.semlbd_user_label, '')]] AS obsolete,
  CASE WHEN row.label = row.old_label THEN c.semlbd_user_label WHEN row.label IN labels(c) THEN row.label END AS user_label
REMOVE c:SemlbdRetired:$(obsolete)
SET c += row.properties, c.semlbd_user_label = user_label, c:Concept:$(row.label)
