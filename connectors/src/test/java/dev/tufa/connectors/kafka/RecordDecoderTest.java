package dev.tufa.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.connectors.source.Messages;
import dev.tufa.formats.text.MessageDecoder;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class RecordDecoderTest {
  @Test
  void partsOfTheKeyFillColumns() {
    Schema schema =
        Schema.of(new Column("pump", DataType.VARCHAR), new Column("value", DataType.DOUBLE));
    Messages messages =
        new Messages(
            schema,
            -1,
            new MessageDecoder.Fields(schema.names(), 2),
            new Settings(Map.of("format", "value")));
    Fetched fetched =
        new RecordDecoder(messages, -1, messages.nameParts("plant/+/{pump}"))
            .decode(
                Stream.of("plant/1/p7", "plant/1", "plant/1/p7/x", "site/1/p7", null)
                    .map(
                        key ->
                            new ConsumerRecord<>(
                                "t",
                                0,
                                0,
                                key == null ? null : key.getBytes(UTF_8),
                                "1.5".getBytes(UTF_8)))
                    .toList(),
                new BatchBuilder(schema));
    assertThat(fetched.rows().size()).isEqualTo(1);
    assertThat(fetched.rows().row(0)).containsExactly("p7", 1.5);
    assertThat(fetched.rejections())
        .extracting(Fetched.Rejection::message)
        .containsExactly(1, 2, 3, 4);
  }
}
