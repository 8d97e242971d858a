from tests.calibration.scoring import shop

__all__ = ["shop"]
