RETURN EXISTS { (:Concept) } AS found
