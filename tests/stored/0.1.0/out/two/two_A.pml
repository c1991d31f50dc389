# two_A: model 1, 2 domain(s) by arbor
/import os, pymol
delete two_A
/cmd.load(os.path.join(os.path.dirname(pymol.__script__), "two_A.cif"), "two_A")
hide everything, two_A
show spheres, two_A
set cartoon_nucleic_acid_color, default, two_A
set_color linker_colour, [187, 187, 187]

# The result. Uncertainty of each boundary, in residues: 3
color linker_colour, two_A
# Domain 1, 32 residues, confidence 0.89
select two_A_domain1, (two_A and chain "A" and resi 1-32)
set_color domain1_colour, [0, 114, 178]
color domain1_colour, two_A_domain1
# Domain 2, 32 residues, confidence 0.89
select two_A_domain2, (two_A and chain "A" and resi 33-64)
set_color domain2_colour, [230, 159, 0]
color domain2_colour, two_A_domain2

deselect
orient two_A
