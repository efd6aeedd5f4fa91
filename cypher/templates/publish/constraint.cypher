// Also the index by which every query finds a concept.
CREATE CONSTRAINT semlbd_concept_cui IF NOT EXISTS FOR (c:Concept) REQUIRE c.cui IS UNIQUE
