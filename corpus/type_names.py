"""The number, abbreviation and name of each type in the UMLS Semantic Network (US National Library of Medicine)."""

_TYPES = """
    1 orgm Organism; 2 plnt Plant; 3 alga Alga; 4 fngs Fungus; 5 virs Virus; 6 rich Rickettsia or Chlamydia;
    7 bact Bacterium; 8 anim Animal; 9 invt Invertebrate; 10 vtbt Vertebrate; 11 amph Amphibian; 12 bird Bird;
    13 fish Fish; 14 rept Reptile; 15 mamm Mammal; 16 humn Human; 17 anst Anatomical Structure;
    18 emst Embryonic Structure; 19 cgab Congenital Abnormality; 20 acab Acquired Abnormality;
    21 ffas Fully Formed Anatomical Structure; 22 bdsy Body System; 23 bpoc Body Part, Organ, or Organ Component;
    24 tisu Tissue; 25 cell Cell; 26 celc Cell Component; 28 gngm Gene or Genome; 29 blor Body Location or Region;
    30 bsoj Body Space or Junction; 31 bdsu Body Substance; 32 orga Organism Attribute; 33 fndg Finding;
    34 lbtr Laboratory or Test Result; 37 inpo Injury or Poisoning; 38 biof Biologic Function;
    39 phsf Physiologic Function; 40 orgf Organism Function; 41 menp Mental Process; 42 ortf Organ or Tissue Function;
    43 celf Cell Function; 44 moft Molecular Function; 45 genf Genetic Function; 46 patf Pathologic Function;
    47 dsyn Disease or Syndrome; 48 mobd Mental or Behavioral Dysfunction; 49 comd Cell or Molecular Dysfunction;
    50 emod Experimental Model of Disease; 51 evnt Event; 52 acty Activity; 53 bhvr Behavior; 54 socb Social Behavior;
    55 inbe Individual Behavior; 56 dora Daily or Recreational Activity; 57 ocac Occupational Activity;
    58 hlca Health Care Activity; 59 lbpr Laboratory Procedure; 60 diap Diagnostic Procedure;
    61 topp Therapeutic or Preventive Procedure; 62 resa Research Activity;
    63 mbrt Molecular Biology Research Technique; 64 gora Governmental or Regulatory Activity;
    65 edac Educational Activity; 66 mcha Machine Activity; 67 phpr Phenomenon or Process;
    68 hcpp Human-caused Phenomenon or Process; 69 eehu Environmental Effect of Humans;
    70 npop Natural Phenomenon or Process; 71 enty Entity; 72 phob Physical Object; 73 mnob Manufactured Object;
    74 medd Medical Device; 75 resd Research Device; 77 cnce Conceptual Entity; 78 idcn Idea or Concept;
    79 tmco Temporal Concept; 80 qlco Qualitative Concept; 81 qnco Quantitative Concept; 82 spco Spatial Concept;
    83 geoa Geographic Area; 85 mosq Molecular Sequence; 86 nusq Nucleotide Sequence; 87 amas Amino Acid Sequence;
    88 crbs Carbohydrate Sequence; 89 rnlw Regulation or Law; 90 ocdi Occupation or Discipline;
    91 bmod Biomedical Occupation or Discipline; 92 orgt Organization; 93 hcro Health Care Related Organization;
    94 pros Professional Society; 95 shro Self-help or Relief Organization; 96 grup Group;
    97 prog Professional or Occupational Group; 98 popg Population Group; 99 famg Family Group; 100 aggp Age Group;
    101 podg Patient or Disabled Group; 102 grpa Group Attribute; 103 chem Chemical;
    104 chvs Chemical Viewed Structurally; 109 orch Organic Chemical; 110 strd Steroid; 111 eico Eicosanoid;
    114 nnon Nucleic Acid, Nucleoside, or Nucleotide; 115 opco Organophosphorus Compound;
    116 aapp Amino Acid, Peptide, or Protein; 118 carb Carbohydrate; 119 lipd Lipid;
    120 chvf Chemical Viewed Functionally; 121 phsu Pharmacologic Substance; 122 bodm Biomedical or Dental Material;
    123 bacs Biologically Active Substance; 124 nsba Neuroreactive Substance or Biogenic Amine; 125 horm Hormone;
    126 enzy Enzyme; 127 vita Vitamin; 129 imft Immunologic Factor; 130 irda Indicator, Reagent, or Diagnostic Aid;
    131 hops Hazardous or Poisonous Substance; 167 sbst Substance; 168 food Food; 169 ftcn Functional Concept;
    170 inpr Intellectual Product; 171 lang Language; 184 sosy Sign or Symptom; 185 clas Classification;
    190 anab Anatomical Abnormality; 191 neop Neoplastic Process; 192 rcpt Receptor; 194 arch Archaeon;
    195 antb Antibiotic; 196 elii Element, Ion, or Isotope; 197 inch Inorganic Chemical; 200 clnd Clinical Drug;
    201 clna Clinical Attribute; 203 drdd Drug Delivery Device; 204 euka Eukaryote;
"""
_ROWS = [row.strip().split(" ", 2) for row in _TYPES.split(";")[:-1]]

TYPE_OF_TUI = {f"T{number:0>3}": code for number, code, _ in _ROWS}
"""The abbreviation of each type that UMLS's files give by its identifier, as in T047 for dsyn."""
NAME_OF_TYPE = {code: name for _, code, name in _ROWS}
