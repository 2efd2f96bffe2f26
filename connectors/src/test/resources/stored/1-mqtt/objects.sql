CREATE STREAM readings (time TIMESTAMP, tank VARCHAR, temp DOUBLE);
CREATE SOURCE field INTO readings WITH (type = 'mqtt', port = '${MQTT_PORT}', topic = 'tanks/+', topic_column = 'tank');
