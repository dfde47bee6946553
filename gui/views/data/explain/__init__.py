"""Why a case got its prediction: the Explain page, and the swarm beside permutation importance."""
