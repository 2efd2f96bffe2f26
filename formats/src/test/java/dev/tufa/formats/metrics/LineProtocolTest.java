package dev.tufa.formats.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.streaming.batch.Batch;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LineProtocolTest {
  private static final List<String> SPOILERS =
      List.of(
          "new=1,x=",
          "i=1.5",
          "s=\"open",
          "f=1x",
          "b=yes",
          "i=9223372036854775808i",
          "f=1e999",
          "f=1 2 3");

  private static String text(Random random, String alphabet) {
    StringBuilder text = new StringBuilder();
    random
        .ints(1 + random.nextInt(4), 0, alphabet.length())
        .forEach(i -> text.append(alphabet.charAt(i)));
    return text.toString();
  }

  /** Some lines are spoilt at their end, when their first fields have been taken. */
  @Test
  void generatedLinesGiveTheirValuesAndBadOnesLeaveNoTrace() {
    Random random = new Random(22);
    StringBuilder body = new StringBuilder("m f=0,i=0i 0\n");
    List<Map<String, Object>> expected =
        new ArrayList<>(List.of(Map.of("time", 0L, "f", 0.0, "i", 0L)));
    int spoilt = 0;
    for (int line = 0; line < 5000; line++) {
      Map<String, Object> row = new HashMap<>();
      body.append('m');
      if (random.nextBoolean()) {
        String tag = text(random, "ab ,=\"é");
        row.put("t 1", tag);
        body.append(",t\\ 1=").append(tag.replaceAll("[ ,=]", "\\\\$0"));
      }
      StringJoiner fields = new StringJoiner(",", " ", "");
      String number =
          random.nextBoolean()
              ? BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(18))
                  .toPlainString()
              : Double.toString(random.nextGaussian() * Math.pow(10, random.nextInt(600) - 300));
      String key = "g" + random.nextInt(3);
      row.put(key, Double.parseDouble(number));
      fields.add(key + "=" + number);
      if (random.nextInt(10) == 0) {
        body.append(fields.add(SPOILERS.get(spoilt++ % SPOILERS.size()))).append("\nm s=\"\" 0\n");
        expected.add(Map.of("time", 0L, "s", ""));
        continue;
      }
      if (random.nextBoolean()) {
        long whole = random.nextLong() >> random.nextInt(64);
        row.put("i", whole);
        fields.add("i=" + whole + "i");
      }
      if (random.nextBoolean()) {
        String string = text(random, "a ,=\"\\\n☃");
        row.put("s", string);
        fields.add("s=\"" + string.replaceAll("[\"\\\\]", "\\\\$0") + "\"");
      }
      long nanos = random.nextLong();
      row.put("time", Math.floorDiv(nanos, 1_000_000));
      body.append(fields).append(' ').append(nanos).append(random.nextBoolean() ? "\n" : " \r\n");
      expected.add(row);
    }

    Receipt receipt = new Receipt();
    List<Measurement> all =
        InfluxWrite.read(
            body.toString().getBytes(UTF_8),
            TimeUnit.NANOSECONDS,
            0,
            name -> Measurement.Target.NEW,
            new Room(bytes -> {}),
            receipt);
    List<String> names = all.get(0).schema().names();
    Batch rows = all.get(0).rows();
    assertThat(names).containsExactlyInAnyOrder("time", "f", "i", "t 1", "g0", "g1", "g2", "s");
    assertThat(receipt.count(Outcome.INVALID)).isEqualTo(spoilt);
    assertThat(rows.size()).isEqualTo(expected.size());
    for (int row = 0; row < rows.size(); row++) {
      assertThat(rows.row(row))
          .containsExactly(names.stream().map(expected.get(row)::get).toArray());
    }
  }
}
