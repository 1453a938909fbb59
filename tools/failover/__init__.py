"""The Kafka example, between a real MySQL and a real Kafka."""
