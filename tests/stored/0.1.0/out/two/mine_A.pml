# mine_A: model 1, 2 domain(s) by arbor, then edited
/import os, pymol
delete mine_A
/cmd.load(os.path.join(os.path.dirname(pymol.__script__), "mine_A.cif"), "mine_A")
hide everything, mine_A
show spheres, mine_A
set cartoon_nucleic_acid_color, default, mine_A
set_color linker_colour, [187, 187, 187]

# The result
color linker_colour, mine_A
# Domain 1, 20 residues
select mine_A_domain1, (mine_A and chain "A" and resi 1-20)
set_color domain1_colour, [0, 114, 178]
color domain1_colour, mine_A_domain1
# Domain 2, 44 residues
select mine_A_domain2, (mine_A and chain "A" and resi 21-64)
set_color domain2_colour, [230, 159, 0]
color domain2_colour, mine_A_domain2

deselect
orient mine_A
