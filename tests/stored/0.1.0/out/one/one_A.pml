# one_A: model 1, 2 domain(s) by arbor
/import os, pymol
delete one_A
/cmd.load(os.path.join(os.path.dirname(pymol.__script__), "one_A.cif"), "one_A")
hide everything, one_A
show spheres, one_A
set cartoon_nucleic_acid_color, default, one_A
set_color linker_colour, [187, 187, 187]

# The result. Uncertainty of each boundary, in residues: 3
color linker_colour, one_A
# Domain 1, 32 residues, confidence 0.89
select one_A_domain1, (one_A and chain "A" and resi 1-32)
set_color domain1_colour, [0, 114, 178]
color domain1_colour, one_A_domain1
# Domain 2, 32 residues, confidence 0.89
select one_A_domain2, (one_A and chain "A" and resi 33-64)
set_color domain2_colour, [230, 159, 0]
color domain2_colour, one_A_domain2

deselect
orient one_A
