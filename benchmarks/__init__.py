"""Speed against peers (``speed_*``) and simulation studies (``study_*``)."""
