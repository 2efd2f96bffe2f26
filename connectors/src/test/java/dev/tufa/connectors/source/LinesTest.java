package dev.tufa.connectors.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.formats.text.MessageDecoder;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LinesTest {
  private static final Schema SCHEMA =
      Schema.of(
          new Column("time", DataType.TIMESTAMP, false),
          new Column("tank", DataType.VARCHAR),
          new Column("temp", DataType.DOUBLE));

  private static final class Collector implements Intake {
    final BatchBuilder rows = new BatchBuilder(SCHEMA);
    final List<String> rejected = new ArrayList<>();

    @Override
    public BatchBuilder rows() {
      return rows;
    }

    @Override
    public void commit(Map<String, String> marks) {}

    @Override
    public String mark(String name) {
      return null;
    }

    @Override
    public void reject(String text, String cause) {
      rejected.add(text.substring(0, Math.min(text.length(), 12)));
    }
  }

  @Test
  void jsonGivesTheSameRowsWhereverThePacketsEnd() {
    assertAnyCutGives(
        "json",
        """
        {"time":1704164645,"tank":"罐","temp":1}\r
        {"cut":"off","temp":
        {"time":1704164646,"Tank":"b","temp":"2","more":[{}]}

        not json
        {"tank":"no time"}
        {"long":"%s"}
        [{"time":1704164647,"temp":3},{"hot":true,"temp":"x","time":1704164647}]
        {"time":"2024-01-02T03:04:08Z","tank":"d","temp":4}"""
            .formatted("x".repeat(200)),
        List.of("罐 1.0", "b 2.0", "null 3.0", "d 4.0"),
        List.of(
            "{\"cut\":\"off\"",
            "not json",
            "{\"tank\":\"no ",
            "{\"long\":\"xxx",
            "{\"hot\":true,"));
  }

  @Test
  void csvGivesTheSameRowsWhereverThePacketsEnd() {
    assertAnyCutGives(
        "csv",
        """
        1704164645,罐,1\r
        1704164646,"open,2
        1704164646,"b,c",2
        ,,
        1704164647,short
        Temp,time,tank
        4,2024-01-02 03:04:08,d
        """,
        List.of("罐 1.0", "b,c 2.0", "d 4.0"),
        List.of("1704164646,\"", "1704164647,s"));
  }

  private static void assertAnyCutGives(
      String format, String text, List<String> rows, List<String> rejected) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    Messages messages =
        new Messages(
            SCHEMA,
            0,
            new MessageDecoder.Fields(SCHEMA.names(), SCHEMA.size()),
            new Settings(Map.of("format", format, "max_bytes", "150")));
    for (int packet = 1; packet <= bytes.length; packet++) {
      Collector intake = new Collector();
      Lines lines = new Lines(messages, messages.newDecoder(), intake);
      for (int from = 0; from < bytes.length; from += packet) {
        byte[] piece = Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + packet));
        lines.accept(piece, piece.length);
      }
      lines.endLine();
      Batch read = intake.rows.build();
      assertThat(
              IntStream.range(0, read.size())
                  .mapToObj(row -> read.row(row)[1] + " " + read.row(row)[2]))
          .as("packets of %d", packet)
          .isEqualTo(rows);
      assertThat(intake.rejected).as("packets of %d", packet).isEqualTo(rejected);
    }
  }
}
