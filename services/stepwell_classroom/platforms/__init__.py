"""Learning platforms that connect by LTI: their registrations, launches and class lists."""
