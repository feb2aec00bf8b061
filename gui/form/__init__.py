"""Forms built from pydantic models, so that a setting is declared once for window and command."""

from chirpwise.gui.form.model_form import ModelForm

__all__ = ["ModelForm"]
