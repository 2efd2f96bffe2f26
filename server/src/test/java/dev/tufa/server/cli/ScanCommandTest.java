package dev.tufa.server.cli;

import static dev.tufa.server.cli.Run.tufa;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScanCommandTest {
  private static final int ROWS = 400;
  private static final int SPIKE = 300;

  @TempDir Path folder;

  private interface Line {
    String of(LocalDateTime time, int row, int key, double value);
  }

  /** Two keys' readings, a minute apart. The second key has one spike, at 05:00. */
  private String file(String name, String header, Line line) throws IOException {
    Random noise = new Random(1);
    List<String> lines = new ArrayList<>(header.isEmpty() ? List.of() : List.of(header));
    for (int row = 0; row < ROWS; row++) {
      for (int key = 1; key <= 2; key++) {
        double value =
            key == 2 && row == SPIKE
                ? 140
                : Math.round(500 * key + 10 * noise.nextGaussian()) / 10.0;
        lines.add(line.of(LocalDateTime.of(2025, 3, 1, 0, 0).plusMinutes(row), row, key, value));
      }
    }
    return Files.write(folder.resolve(name), lines).toString();
  }

  @Test
  void thePrintedSqlFlagsWhatTheScanFound() throws IOException {
    String file =
        file(
            "plant 1's.csv",
            "when,pump,oil temp,order",
            (time, row, key, value) -> time + ",p" + key + "," + value + ",5");
    String out = tufa("", "scan", file).out();
    assertThat(out)
        .contains(
            "800 rows in 4 series. Time: when. Key: pump. Values: oil temp, order.", "1 incident.")
        .containsPattern("05:00:00.000 +p2 +oil temp +140.0 +(99|100)\\.\\d+ ");
    String script = out.substring(out.indexOf("CREATE STREAM")).replace("SELECT STREAM", "SELECT");
    assertThat(tufa("", "sql", "--format", "csv", "-e", script).out().lines().skip(1))
        .singleElement()
        .asString()
        .startsWith("2025-03-01 05:00:00.000,p2,0,oil temp,");
  }

  @Test
  void keysAreToldFromRowNumbersAndLabels() throws IOException {
    Map<String, Line> layouts =
        Map.of(
            "time,line,n,v", (time, row, key, value) -> time + "," + key + "," + row + "," + value,
            "time,line,state,v",
                (time, row, key, value) ->
                    time.plusSeconds(key).format(DateTimeFormatter.ISO_DATE_TIME)
                        + ",L"
                        + key
                        + ","
                        + (row % 50 < 9 ? "busy" : "idle")
                        + ","
                        + value,
            "id,time,line,v",
                (time, row, key, value) -> (2 * row + key) + "," + time + ",L" + key + "," + value);
    for (Map.Entry<String, Line> layout : layouts.entrySet()) {
      assertThat(tufa("", "scan", file("a.csv", layout.getKey(), layout.getValue())).out())
          .contains("Key: line. Values: v.", "1 incident.");
    }
  }

  @Test
  void orderFormatAndAMissingTimeColumnDoNotMatter() throws IOException {
    Path csv =
        Path.of(
            file(
                "a.csv",
                "time,host,v",
                (time, row, key, value) -> time + ",h" + key + "," + value));
    String expected = tufa("", "scan", csv.toString()).out();
    List<String> lines = Files.readAllLines(csv);
    Collections.shuffle(lines.subList(1, lines.size()), new Random(1));
    assertThat(tufa("", "scan", Files.write(csv, lines).toString()).out()).isEqualTo(expected);
    String json =
        file(
            "a.jsonl",
            "",
            (time, row, key, value) ->
                "{\"time\":\"%s\",\"host\":\"h%d\",\"v\":%s}".formatted(time, key, value));
    assertThat(tufa("", "scan", json).out()).isEqualTo(expected.replace("a.csv", "a.jsonl"));
    assertThat(
            tufa(
                    "",
                    "scan",
                    file("b.csv", "host,v", (time, row, key, value) -> "h" + key + "," + value))
                .out())
        .containsPattern("602 +602 +h2 +v +140.0");
  }

  @Test
  void serialDatesAreNotScannedAsValues() throws IOException {
    for (String name : List.of("time", "Zeit")) {
      String file =
          file(
              "a.csv",
              name + ";host;v",
              (time, row, key, value) ->
                  String.format(Locale.GERMANY, "%.6f;h%d;%.1f", 45717 + row / 1440.0, key, value));
      assertThat(tufa("", "scan", file).err())
          .contains("serial dates", "--time '" + name + "' --options 'epoch_unit = spreadsheet'");
      assertThat(tufa("", "scan", file, "--time", name).err()).contains("epoch_unit");
      assertThat(tufa("", "scan", file, "--time", "").out()).contains("Time: none");

      String out =
          tufa("", "scan", file, "--time", name, "--options", "epoch_unit = spreadsheet").out();
      assertThat(out).contains("Values: v.", "1 incident.", "2025-03-01 05:00:00.000");
      String script =
          out.substring(out.indexOf("CREATE STREAM")).replace("SELECT STREAM", "SELECT");
      assertThat(tufa(script, "sql").out()).contains("2025-03-01 05:00:00.000");
    }
    String pressures =
        file("b.csv", "host,pa", (time, row, key, value) -> "h" + key + "," + (45000 + value));
    assertThat(tufa("", "scan", pressures).out()).contains("Values: pa.");
  }

  @Test
  void aWideFileIsWatchedBySeveralDetectors() throws IOException {
    String header =
        IntStream.rangeClosed(1, 201).mapToObj(n -> ",v" + n).collect(Collectors.joining());
    Path file =
        Files.writeString(
            folder.resolve("wide.csv"), "time" + header + "\n2025-01-01" + ",1.5".repeat(201));
    assertThat(tufa("", "scan", file.toString()).out())
        .contains(
            "wide_anomalies_2 ON wide\n  METRICS (is_anomaly(v200, time, 0.25) AS 'v200',",
            "AS 'v201');");
  }

  @Test
  void aWideFileShowsABrokenRelationAndListsOneOutageOnce() throws IOException {
    Random noise = new Random(2);
    List<String> lines = new ArrayList<>(List.of("time,flow,power,heat,speed,<b>,spare"));
    for (int row = 0; row < 1400; row++) {
      StringBuilder line =
          new StringBuilder(LocalDateTime.of(2025, 3, 1, 0, 0).plusMinutes(row).toString());
      for (int column = 0; column < 5; column++) {
        double load = Math.sin(row * Math.PI / 100) * (column == 1 && row / 100 == 8 ? -1 : 1);
        line.append(',').append(load + 0.05 * noise.nextGaussian() + (row / 30 == 40 ? 20 : 0));
      }
      lines.add(line + ",1.5");
    }
    String file = Files.write(folder.resolve("plant.csv"), lines).toString();
    Path page = folder.resolve("plant.html");
    String out = tufa("", "scan", file, "--html", page.toString()).out();
    assertThat(out)
        .contains("also scored together", "2 incidents.")
        .containsPattern("13:2\\d:00.000 +\\S+ 15:\\S+ +power .* broken relation +power \\d\\d%")
        .containsPattern("20:00:00.000 +\\S+ 20:[34]\\S+ .* shift ");
    assertThat(page).content().contains("broken relation").doesNotContain("<b> ");
    String script = out.substring(out.indexOf("CREATE STREAM"), out.indexOf("The charts"));
    assertThat(tufa(script.replace("SELECT STREAM", "SELECT"), "sql", "--format", "csv").out())
        .containsPattern("13:2\\d:00.000,0,all columns,.*causes\":?\".*power \\d\\d%");
  }

  @Test
  void whatCannotBeScannedIsSaid() throws IOException {
    Map<String, String> causes =
        Map.of(
            "", "is empty",
            "time,v\n", "has no rows",
            "time,v,w\n2025-01-01,1,2\n2025-01-02,3,fault\n", "Not scanned: w (VARCHAR)",
            "time,word\n2025-01-01,a\n", "no column of numbers",
            "time,v\n2025-01-01,1\n2025-01-02,2\n", "too short to judge",
            "time,v\n2025-01-01,1\n,2\n", "they have no time: 1");
    for (Map.Entry<String, String> cause : causes.entrySet()) {
      Run run =
          tufa("", "scan", Files.writeString(folder.resolve("a.csv"), cause.getKey()).toString());
      assertThat(run.out() + run.err()).contains(cause.getValue());
    }
    String file = file("b.csv", "time,v", (time, row, key, value) -> time + "," + value);
    assertThat(tufa("", "scan", file, "--value", "x").err())
        .contains("no column 'x'", "time TIMESTAMP, v DOUBLE");
    assertThat(tufa("", "scan", file, "--html", file).err()).contains("the file that is scanned");
  }
}
