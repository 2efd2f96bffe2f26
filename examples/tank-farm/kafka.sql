-- A gateway at the tank farm puts the readings into Kafka, each tank's in one partition.
CREATE STREAM gateway (time TIMESTAMP, tank VARCHAR, quantity VARCHAR, value DOUBLE);
CREATE SOURCE wired INTO gateway WITH (type = 'tcp', format = 'json', port = 0);
CREATE SOURCE wireless INTO gateway WITH (type = 'udp', format = 'csv', port = 0);
CREATE SINK to_kafka FROM gateway WITH (type = 'kafka', bootstrap_servers = 'BROKERS', topic = 'TOPIC', key = 'tank',
  create_topic = true);

-- The control room, which could be another Tufa, takes them out.
CREATE SOURCE from_kafka INTO readings WITH (type = 'kafka', bootstrap_servers = 'BROKERS', topic = 'TOPIC');
