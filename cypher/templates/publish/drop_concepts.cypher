// Retire concepts that have left the corpus. No question matches a node without the label Concept.
UNWIND $rows AS row
MATCH (c:Concept {cui: row.cui})
WITH c, [label IN [row.old_label] WHERE label <> coalesce(c.semlbd_user_label, '')] AS obsolete
REMOVE c:Concept:$(obsolete), c.semlbd_user_label
SET c:SemlbdRetired
