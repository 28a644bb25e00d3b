//! Affinity against `nvidia-smi topo -m`.
