package dev.tufa.formats.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.formats.file.DataFile;
import dev.tufa.formats.rows.BatchReader;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files in local time that run through the hour which occurs twice. */
class RepeatedHourTest {
  private static final long MINUTE = 60_000;
  private static final Schema METER =
      Schema.of(new Column("time", DataType.TIMESTAMP), new Column("meter", DataType.VARCHAR));

  @TempDir Path folder;

  private record Reading(long time, int meter) {}

  private List<Long> times(String name, String text, String zone) throws IOException {
    Path path = Files.writeString(folder.resolve(name), text);
    List<Long> times = new ArrayList<>();
    try (BatchReader reader = DataFile.of(path, Map.of("time_zone", zone)).read(METER)) {
      for (Batch rows = reader.next(); rows != null; rows = reader.next()) {
        for (int row = 0; row < rows.size(); row++) {
          times.add(rows.longs(0).values[row]);
        }
      }
    }
    return times;
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin, 2024-10-27T01:00:00Z",
    "America/New_York, 2024-11-03T06:00:00Z",
    "Australia/Lord_Howe, 2024-04-06T15:00:00Z",
    "Europe/Berlin, 2024-03-31T01:00:00Z"
  })
  void theTimesThatWereWrittenAreRead(String zone, Instant change) throws IOException {
    Random random = new Random(3);
    for (int round = 0; round < 150; round++) {
      long step = List.of(1, 10, 15, 30, 60).get(random.nextInt(5)) * MINUTE;
      if (zone.endsWith("Howe") && step == 60 * MINUTE) {
        // Half an hour is repeated there, so nothing in an hourly file shows which is meant.
        step = 30 * MINUTE;
      }
      int meters = 1 + random.nextInt(3);
      long skew = step < 30 * MINUTE ? random.nextInt(2) * 7_000L : 0;
      List<Reading> readings = new ArrayList<>();
      for (long at = -240 * MINUTE; at <= 240 * MINUTE; at += step) {
        for (int meter = 0; meter < meters; meter++) {
          readings.add(new Reading(change.toEpochMilli() + at - meter * skew, meter));
        }
      }
      if (random.nextBoolean()) {
        readings.sort(Comparator.comparing(Reading::meter));
      }
      if (random.nextBoolean()) {
        Collections.reverse(readings);
      }
      List<String> spellings =
          List.of(
              "uuuu-MM-dd HH:mm:ss',m'",
              "dd.MM.uuuu HH:mm:ss',m'",
              "uuuuMMddHHmmss',m'",
              "'{\"time\":\"'uuuu-MM-dd'T'HH:mm:ss'\",\"meter\":'",
              "uuuu-MM-dd','hh:mm:ss a',m'");
      int spelling = random.nextInt(spellings.size());
      DateTimeFormatter local =
          DateTimeFormatter.ofPattern(spellings.get(spelling), Locale.US).withZone(ZoneId.of(zone));
      StringBuilder text =
          new StringBuilder(
              spelling == 3 ? "" : spelling == 4 ? "day,time,meter\n" : "time,meter\n");
      for (Reading reading : readings) {
        text.append(local.format(Instant.ofEpochMilli(reading.time())))
            .append(reading.meter())
            .append(spelling == 3 ? "}\n" : "\n");
      }
      assertThat(times(spelling == 3 ? "in.json" : "in.csv", text.toString(), zone))
          .as(text.toString())
          .isEqualTo(readings.stream().map(Reading::time).toList());
    }
  }

  /** Berlin's clocks go from 03:00 back to 02:00 at 01:00 UTC. A letter names a meter. */
  private List<String> inBerlin(String clocks) throws IOException {
    String text = clocks.replaceAll("([\\d:+]+)([a-z]?) ?", "2024-10-27 $1,$2\n");
    return times("in.csv", "time,meter\n" + text, "Europe/Berlin").stream()
        .map(time -> Instant.ofEpochMilli(time).toString().substring(11, 16))
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          01:05 02:20 02:10 04:00,                    23:05 00:20 01:10 03:00
          02:30 02:00 02:30 03:00,                    00:30 01:00 01:30 02:00
          01:45 02:15 02:30,                          23:45 00:15 00:30
          02:00a 02:30a 02:00b 02:30b,                00:00 00:30 00:00 00:30
          01:30 02:30 02:10+02:00 02:40,              23:30 00:30 00:10 00:40
          01:00a 01:00b 02:00a 02:00a 02:00b 02:00b,  23:00 23:00 00:00 01:00 00:00 01:00
          01:00x 02:00y 02:00z 03:00x,                23:00 00:00 01:00 02:00
          01:00 01:00 02:00 02:00 02:00 02:00,        23:00 23:00 00:00 00:00 01:00 01:00
          01:50 02:05 02:05 02:20,                    23:50 00:05 00:05 00:20
          """)
  void theOrderOfTheRowsTellsWhichHourIsMeant(String local, String utc) throws IOException {
    assertThat(inBerlin(local)).containsExactly(utc.split(" "));
  }

  @Test
  void timesThatStartAgainTwiceAreRefused() {
    assertThatThrownBy(() -> inBerlin("01:50 02:40 02:20 02:05"))
        .hasMessageContainingAll("line 5", "occurs twice", "time_zone");
  }
}
