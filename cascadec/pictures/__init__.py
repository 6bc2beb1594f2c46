"""Pictures of detections and of models."""
