"""What an author submits: the paper, its supplement, its figures and two checklists."""
