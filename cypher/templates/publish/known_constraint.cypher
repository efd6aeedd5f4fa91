// Also the index by which a query finds the known triples of a concept.
CREATE CONSTRAINT semlbd_known_concept IF NOT EXISTS FOR (known:SemlbdKnown) REQUIRE known.concept IS UNIQUE
