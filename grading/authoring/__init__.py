"""Making task revisions: damage, briefs, fixtures and qualification."""
