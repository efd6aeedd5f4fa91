// Replace the known triples of each concept in $rows. The user's labels and properties are retained.
// A row's dates are indices into $days, since the driver serializes dates slowly.
UNWIND $rows AS row
MERGE (known:SemlbdKnown {concept: row.concept})
SET known += row {.*, not_before: [day_index IN row.not_before | $days[day_index]]}
