"""The methods of RNA3DClust, BiHC, UniDoc and DomGen, and the usual clustering methods."""
