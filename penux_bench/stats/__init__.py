"""From stored predictions to tables of estimates."""
