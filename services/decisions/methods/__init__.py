"""The statistical methods behind decisions, on arrays. Equations are the IJCNN 2025 report's."""
