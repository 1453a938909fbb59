"""Runs the real producers and consumers of the Kafka formats."""
