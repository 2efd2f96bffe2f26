package dev.tufa.formats.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.fail;

import com.fasterxml.jackson.core.JsonParser;
import dev.tufa.formats.file.DataFile;
import dev.tufa.formats.rows.BatchReader;
import dev.tufa.formats.rows.Need;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The readers that work on the buffer, against the JDK's, and damaged files against crashes. */
class SpellingPropertyTest {
  private final Random random = new Random(6);

  @Test
  void aPlainDecimalIsRoundedAsTheJdkRoundsIt() {
    for (int i = 0; i < 100_000; i++) {
      String text =
          new BigDecimal(new BigInteger(1 + random.nextInt(80), random), random.nextInt(25))
              .toPlainString();
      text = random.nextBoolean() ? text : "-" + text;
      char mark = random.nextBoolean() ? '.' : ',';
      char[] padded = ("9" + text.replace('.', mark) + "9").toCharArray();
      assertThat(NumberText.plainDecimal(padded, 1, padded.length - 1, mark))
          .as(text)
          .isEqualTo(Double.parseDouble(text));
    }
  }

  @Test
  void timesAreReadAndWrittenAsTheJdkDoes() {
    TimeText times = new TimeText();
    TimestampText written = TimestampText.plain();
    for (int i = 0; i < 20_000; i++) {
      Instant time =
          Instant.ofEpochSecond(
              random.nextLong(-5_000_000_000L, 9_000_000_000L),
              random.nextInt(3) * random.nextLong(499_999_999));
      String text =
          DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
              time.atOffset(ZoneOffset.ofTotalSeconds(random.nextInt(-48, 49) * 900)));
      assertThat(times.iso(text.toCharArray(), 0, text.length()))
          .as(text)
          .isEqualTo(time.toEpochMilli());
      assertThat(times.spelled(text)).as(text).isEqualTo(time.toEpochMilli());
      assertThat(written.format(time.toEpochMilli()))
          .isEqualTo(Values.format(DataType.TIMESTAMP, time.toEpochMilli()));
    }
  }

  @Test
  void aDamagedFileIsReadOrRefusedInOurWords(@TempDir Path folder) throws IOException {
    Map<String, String> samples =
        Map.of(
            "in.csv",
                "Title\ntime;tank;temp;n\n13/01/2024 03:04;\"a;b\";1.059,5;1\n14/01/2024 03:04;b;2,5e3;1704164645\n",
            "in.json",
                "{\"time\":\"2024-01-02T03:04:05Z\",\"tank\":\"a\",\"temp\":1.5,\"n\":[1]}\n{\"time\":1704164645.5,\"temp\":null}");
    Schema declared =
        Schema.of(
            new Column("time", DataType.TIMESTAMP),
            new Column("temp", DataType.of(DataType.Kind.DECIMAL, 9, 2)));
    int refused = 0;
    for (int i = 0; i < 1500; i++) {
      String name = i % 2 == 0 ? "in.csv" : "in.json";
      String text = damaged(samples.get(name));
      DataFile file = DataFile.of(Files.writeString(folder.resolve(name), text), Map.of());
      try (BatchReader rows =
          file.readOldestFirst(random.nextBoolean() ? declared : file.inferSchema(), Need.ALL)) {
        rows.next();
      } catch (TufaException e) {
        assertThat(e).as(text).hasMessageStartingWith("'" + name + "'");
        refused++;
      } catch (RuntimeException e) {
        throw new AssertionError(text, e);
      }
    }
    assertThat(refused).isBetween(100, 1400);
  }

  private String damaged(String sample) {
    String damage = "\"\n\r;,.:{}[] -+e09\t/\\'\u0000罐n";
    StringBuilder text = new StringBuilder(sample);
    for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
      int at = random.nextInt(text.length() + 1);
      text.replace(
          at,
          at + random.nextInt(3),
          String.valueOf(damage.charAt(random.nextInt(damage.length()))).repeat(random.nextInt(3)));
    }
    return text.toString();
  }

  @Test
  void whatIsReadAsFlatJsonIsReadAsJacksonReadsIt() throws IOException {
    ToIntFunction<String> fields = List.of("t", "tank", "v", "ok", "n", "")::indexOf;
    FlatJson flat = new FlatJson(fields);
    int usual = 0;
    for (int i = 0; i < 50_000; i++) {
      String text =
          damaged("{\"t\":1704, \"tank\":\" a\",\"v\":-0.5,\"x\":false,\"ok\":true,\"n\":null} ");
      byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
      int end = flat.read(bytes, 0, bytes.length);
      if (end != FlatJson.UNUSUAL) {
        usual++;
        try (JsonParser json = JsonCells.FACTORY.createParser(bytes)) {
          json.nextToken();
          assertThat(shown(flat.cells)).as(text).isEqualTo(shown(new JsonCells(fields).read(json)));
          assertThat(json.currentLocation().getByteOffset()).as(text).isEqualTo(end);
        }
      }
    }
    assertThat(usual).isBetween(2_000, 48_000);
  }

  private static List<String> shown(Cells cells) {
    return IntStream.range(0, cells.count())
        .mapToObj(i -> cells.form(i) + cells.string(i))
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          json | {"time":"2024-01-02T03:04:05Z","tank":"a","n":12,"price":1.5e1,"day":"2024-01-02","ok":true,"list":[1,2],"raw":"0a"}
          json | [{"time":1704164645.5,"n":"1,000"},{"time":1704164645000000,"day":1704164645,"price":9999999.99}]
          csv  | 2024-01-02 03:04:05+01:00,"a",12,1.5e1,2 Jan 2024,true,"[1,2]",0a
          csv  | time,tank,n,price,day,ok,list,raw
          """)
  void aDamagedMessageIsReadOrRejectedAndSpoilsNoOther(String format, String sample) {
    Schema schema =
        Schema.of(
            new Column("time", DataType.TIMESTAMP, false),
            new Column("tank", DataType.VARCHAR),
            new Column("n", DataType.INTEGER),
            new Column("price", DataType.of(DataType.Kind.DECIMAL, 9, 2)),
            new Column("day", DataType.DATE),
            new Column("ok", DataType.BOOLEAN),
            new Column("list", DataType.arrayOf(DataType.DOUBLE)),
            new Column("raw", DataType.of(DataType.Kind.VARBINARY)));
    MessageDecoder decoder =
        MessageDecoder.factory(schema, new Settings(Map.of("format", format))).get();
    byte[] good =
        (format.equals("csv")
                ? "1704164645,z,7,,,,,"
                : "{\"time\":1704164645,\"tank\":\"z\",\"n\":7}")
            .getBytes(StandardCharsets.UTF_8);
    BatchBuilder rows = new BatchBuilder(schema);
    List<String> causes = new ArrayList<>();
    for (int i = 0; i < 3_000; i++) {
      String text = damaged(sample);
      byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
      if (i % 10 == 0) {
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      }
      assertThatCode(
              () -> decoder.decode(bytes, 0, bytes.length, rows, (bad, cause) -> causes.add(cause)))
          .as(text)
          .doesNotThrowAnyException();
      decoder.reset();
      decoder.decode(good, 0, good.length, rows, (bad, cause) -> fail(cause));
      Batch read = rows.build();
      assertThat(read.row(read.size() - 1))
          .containsExactly(1_704_164_645_000L, "z", 7L, null, null, null, null, null);
    }
    assertThat(causes).hasSizeGreaterThan(100);
    causes.forEach(cause -> assertThat(cause).doesNotContain("Exception", "java.", "Feature"));
  }
}
