"""Terms of MeSH and UMLS that are no mentions, since a paper on any topic has them. Their plurals are included."""

_WORDS_OF_RESEARCH = """
    association, calibration, clinical relevance, clinical significance, consensus, control group, data, diagnosis,
    efficiency, evaluation, finding, goal, in vitro, in vivo, incidence, index, method, mortality, observation, patient,
    pilot study, placebo, prevalence, prognosis, reference range, reference value, research, result, risk, risk factor,
    role, sample size, study, technique, time, treatment, therapy, therapeutics, after treatment, treatment outcome,
    treatment duration, hospitalization, length of stay, patient care, artifact, human, animal, animal model,
    complication, diagnoses, procedure
"""
_CATEGORIES = """
    acid, agent, a gene, allele, antibody, antigen, biomarker, buffer, capsule, cell, cell line, chemical, clone,
    compound, disease, disease progression, chronic disease, acute disease, drug, element, emergency, enzyme, gas, gel,
    gene, genome, genotype, hormone, injection, ion, isoform, ligand, medication, medicine, membrane, metal, mineral,
    molecule, mutation, nutrient, oil, ointment, peptide, pharmaceutical, phenotype, powder, protein, receptor,
    recurrence, relapse, salt, saline, normal saline, serum, plasma, signs and symptoms, solution, solvent, suspension,
    symptom, syndrome, tablet, tissue, toxic action, water, dna, rna, mrna, cdna, body weight, birth weight
"""
_WORDS_WITH_OTHER_SENSES = """
    achievement, affect, arm, attention, attitude, awareness, back, bear, bed, character, complement, cue, culture,
    drive, face, fall, fly, gold, growth, hand, head, hope, intention, joint, lead, leadership, learning, mediation,
    molar, movement, orientation, perception, plastic, power, projection, pulse, recall, repression, resilience,
    respect, running, secretion, set, speed, suggestion, tail, thinking, touch, tree, understanding, vision, voice,
    will
"""

GENERIC_WORDS = frozenset(
    term.strip() for terms in (_WORDS_OF_RESEARCH, _CATEGORIES, _WORDS_WITH_OTHER_SENSES) for term in terms.split(",")
)
