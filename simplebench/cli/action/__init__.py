"""The steps of the GitHub action, which `action.yml` runs. They are no public interface."""
