package dev.tufa.formats.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.formats.file.DataFile;
import dev.tufa.formats.rows.BatchReader;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random tables with gaps and stray words, below random titles: all their rows, or an option. */
class NoRowIsLostTest {
  private static final List<List<String>> VALUES =
      List.of(
          List.of("2024-01-13 03:04:05", "2024-01-13 03:04:06"),
          List.of("1.5", "-2", "1704164645"),
          List.of("ON", "off"),
          List.of("pump", "fan 2", "#7", "a;b", "x|y", "Max"));
  private static final List<String> STRAYS = List.of("", "", "NA", "offline");
  private static final List<String> TITLES =
      List.of("", "", "", "Plant 7\n\n", "# logger 7\n", "Exported: 2024-02-01\n");

  private final Random random = new Random(14);

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @Test
  void aTableIsReadWholeOrRefused(@TempDir Path folder) throws IOException {
    int refused = 0;
    for (int round = 0; round < 2000; round++) {
      List<List<String>> columns =
          IntStream.range(0, 2 + random.nextInt(4)).mapToObj(i -> any(VALUES)).toList();
      List<String> names = IntStream.range(0, columns.size()).mapToObj(i -> "c" + i).toList();
      String delimiter = any(List.of(",", "\t"));
      StringBuilder text = new StringBuilder(any(TITLES) + String.join(delimiter, names) + "\n");
      int count = 1 + random.nextInt(8);
      for (int row = 0; row < count; row++) {
        List<String> fields = new ArrayList<>();
        // Each row keeps one value: a first row without any cannot be told from units.
        int kept = random.nextInt(columns.size());
        for (int i = 0; i < columns.size(); i++) {
          fields.add(any(i != kept && random.nextInt(8) == 0 ? STRAYS : columns.get(i)));
        }
        text.append(String.join(delimiter, fields)).append('\n');
      }
      DataFile file = DataFile.of(Files.writeString(folder.resolve("in.csv"), text), Map.of());
      try {
        Schema schema = file.inferSchema();
        try (BatchReader reader = file.read(schema)) {
          Batch rows = reader.next();
          assertThat(schema.names()).as(text.toString()).isEqualTo(names);
          assertThat(rows == null ? 0 : rows.size()).as(text.toString()).isEqualTo(count);
        }
      } catch (TufaException e) {
        assertThat(e.getMessage()).as(text.toString()).containsAnyOf("header_line", "skip_notes");
        refused++;
      }
    }
    assertThat(refused).isBetween(1, 200);
  }
}
