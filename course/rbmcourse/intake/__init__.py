"""From a download to one notebook per student."""
