"""Every number of arbor's that is set by hand. weights.json has the fitted ones.

`scripts/fit_arbor.py --ablate` changes them one at a time, so read them as `constants.NAME`.
Distances are for RNA, in Å.
"""

# The body
SCALE = {"rna": 1.0, "protein": 2.0}  # a protein is enlarged until its packing looks alike
TO_C3 = {"C4'": 0.215, "P": 0.72}  # C3′ lies this share of the way to the next such atom
SMOOTHING_PASSES = 4
STEP = 12.0  # residues that follow each other this closely are smoothed together
NEAR, FAR = (16.0, 2.0), (36.0, 5.0)  # midpoint and softness of the two kinds of contact
TAIL = 3.5  # softnesses past the midpoint at which a contact is brought to zero
BLOCK = 6  # residues: about half a helical turn
MOST_BLOCKS = 160

# Candidates
CUTS = 30  # their ends must make at most 64 segments
MOST_DOMAINS = 4  # in one decision
BALANCE = 0.3  # how far the search for cuts favours even parts
NEAR_TIE = 0.15  # relative difference in depth at which two cuts still share a basin
LEAST_BASIN_SHARE = 0.03
SHARE_IN_RANK = 0.4
KNOT_PENALTY = 0.5  # log odds against a cut, for each pseudoknotted pair that it severs
TIGHT_SLOPE, TIGHT_PENALTY = 40, 2.5  # and for a tight body: per share of its radius, and at most

# The decision
MATCH = 0.8  # the IoU at which two domains count as the same
SHORTLIST = 80
FARTHEST = 30  # residues; a boundary that is farther off is another boundary

# Parts that stand alone, and loose strands
LEAST_LINKER = 10  # residues, also of a far-off fragment that is a domain
LOCAL = 5  # residues this close in sequence touch whatever the fold
LOOSE = 1.0  # a residue with less contact weight than this is loose
FOLDED = 0.1  # a domain has at least this much contact weight across its fold, per residue
LONG = 500  # residues; from here on a body counts as large, and is looked at for tethers
LARGEST = 3000  # the labels go no further, so a larger body counts as this large
TETHER = 0.15  # contact weight per residue held, at most; a 16S rRNA's head has twice that
LEAST_TETHERED, MOST_TETHERED = 100, 1000

# Levels
MOST_LEVELS = 4
LEAST_DIVIDED = 100  # residues; a tRNA has fewer
TRUNK = 0.75  # a helix that encloses more of the chain than this closes no domain
HELD_PER_PAIR = 170  # nor does one that encloses more residues than this for each of its pairs
RESOLUTION = 0.7  # of the modularity by which branches are grouped
LEAST_BRANCH, LEAST_BRANCH_SHARE = 16, 0.05  # of a branch that is a domain by itself
MOST_HALVED = 4  # a chain that first falls into up to this many groups has a level of two
LEAST_CHANGE = 0.05  # the share of the residues that a level must move into new domains
