"""The probe and fine-tuning, behind one interface."""
