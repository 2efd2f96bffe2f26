package dev.tufa.formats.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.formats.file.DataFile;
import dev.tufa.formats.file.FileExport;
import dev.tufa.formats.rows.BatchReader;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DataFileTest {
  private static final Schema SENSOR =
      Schema.of(
          new Column("time", DataType.TIMESTAMP),
          new Column("device", DataType.VARCHAR),
          new Column("temp", DataType.DOUBLE));
  private static final String CLEAN =
      "2024-01-02 03:04:05.000,a,59.5\n2024-01-13 03:04:06.000,b,1066.25\n";

  @TempDir Path folder;

  private DataFile file(String name, String text, String... options) throws IOException {
    Map<String, String> map = new HashMap<>();
    for (int i = 0; i < options.length; i += 2) {
      map.put(options[i], options[i + 1]);
    }
    return DataFile.of(Files.writeString(folder.resolve(name), text), map);
  }

  private static String rows(DataFile file, Schema schema) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    RowWriter writer = RowWriter.csv(schema, out);
    try (BatchReader reader = file.read(schema)) {
      for (Batch rows = reader.next(); rows != null; rows = reader.next()) {
        writer.write(rows);
      }
    }
    writer.flush();
    return out.toString(StandardCharsets.UTF_8);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "time,device,temp\n2024-01-02 03:04:05,a,59.5\n2024-01-13 03:04:06,b,1066.25",
        "\ufefftime;device;temp\r\n02.01.2024 03:04:05;a;59,5\r\n13.01.2024 03:04:06;b;1.066,25\r\n",
        "Plant 7, readings\n\n Time \t DEVICE \tTemp\n\n1/2/2024 3:04:05 AM\ta\t59.5\n\t\t\n1/13/2024 3:04:06 AM\tb\t1,066.25\n",
        "Export,,\nTaken,2024-02-01,\ntime,device,temp\n02/01/2024 03:04:05,a,59.5\n13/01/2024 03:04:06,b,1066.25\n",
        "time,device,temp\n2024年1月2日 03:04:05,a,59.5\n2024年1月13日 3:04:06,b,1066.25\n",
        "# logger 7\ntime,device,temp\n20240102T030405Z,a,59.5\n20240113T040406+0100,b,1066.25\n# end\n",
        "time,device,temp\n20240102030405,a,59.5\ntime,device,temp\n20240113030406000,b,1066.25\n",
        "time;device;temp\n02-Jan-24 03:04:05;a;59.5\nSat, 13 Jan 2024 03:04:06 GMT;b;1066.25\n",
        "time,device,temp\n2024-01-02T04:04:05+01:00[Europe/Berlin],a,59.5\n2024-01-13 03:04:06,b,1066.25\n",
        "sep=;\ntime;device;temp;\n2024/01/02 03:04:05;a;59.5;\n2024/01/13 03:04:06;b;1066.25;\n",
        "time, device, temp\r2024-01-02T11:04:05+08:00, \"a\", 5.95e1\r2024-01-13T03:04:06Z, \"b\", 1066.25\r",
        "time,device,temp\nUTC,,°C\n1704164645,a,59.5\n1705115046,b,1066.25\n",
        "\"time\",\"device\",\"temp\"\n\"1704164645000\",\"a\",\"59,5\"\n\"1705115046000\",\"b\",\"1066,25\"\n"
      })
  void aFileAsPeopleSaveItGivesTheCleanRows(String text) throws IOException {
    DataFile file = file("in.csv", text);
    assertThat(rows(file, SENSOR)).isEqualTo(CLEAN);
    assertThat(rows(file, file.inferSchema())).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"time\":\"2024-01-02T03:04:05Z\",\"device\":\"a\",\"temp\":59.5}\n\n{\"Temp\":1066.25,\"time\":\"2024-01-13 03:04:06\",\"device\":\"b\"}",
        "\ufeff[\n{\"time\":1704164645,\n\"device\":\"a\",\"temp\":59.5},{\"time\":1705115046.0,\"device\":\"b\",\"temp\":1066.25}]"
      })
  void jsonIsLinesOrAnArray(String text) throws IOException {
    DataFile file = file("in.json", text);
    assertThat(rows(file, SENSOR)).isEqualTo(CLEAN);
    assertThat(rows(file, file.inferSchema())).isEqualTo(CLEAN);
  }

  @Test
  void anAmbiguousDateNamesTheLineAndTheOption() throws IOException {
    String text = "Title\ntime,device,temp\n01/02/2024 03:04,a,1\n";
    assertThatThrownBy(() -> rows(file("in.csv", text), SENSOR))
        .hasMessageContainingAll("line 3", "01/02/2024", "date_order");
    assertThat(rows(file("in.csv", text, "date_order", "dmy"), SENSOR)).startsWith("2024-02-01");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      a;b/1.234;x/2.345;y           | line 2: In '1.234' the mark may be decimal
      a,b/1,"1,234"/2,"2,345"       | line 2: In '1,234' the mark may be decimal
      a,b/1,2/3,4,5                 | line 3: The row has 3 fields
      a,b/1,2/3                     | line 3: The row has 1 fields
      a,b/1,2/3,"x/4,y              | line 3: A quoted value is not closed
      1,2/3,4                       | Line 1 looks like values
      a;b/1,5;x/2.5;y               | line 3: Column 'a': '2.5' is not a number with ','
      """)
  void whatCannotBeReadSafelyIsRefused(String text, String message) {
    assertThatThrownBy(
            () -> {
              DataFile file = file("in.csv", text.replace('/', '\n'));
              rows(file, file.inferSchema());
            })
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      v/1,5/2,25                          | DOUBLE           | 1.5/2.25
      v/1//2                              | BIGINT           | 1/2
      v/1/""/2                            | BIGINT           | 1/""/2
      v/(3.5)/2.25-/５７．９/#NUM!          | DOUBLE           | -3.5/-2.25/57.9/""
      n,v/1,(1)/2,12-                     | BIGINT VARCHAR   | 1,(1)/2,12-
      time/202401020800/202401020801      | TIMESTAMP        | 2024-01-02 08:00:00.000/2024-01-02 08:01:00.000
      time/2024010223/2024010300          | TIMESTAMP        | 2024-01-02 23:00:00.000/2024-01-03 00:00:00.000
      time/2024010223/2024010224          | TIMESTAMP        | 2034-02-20 01:03:43.000/2034-02-20 01:03:44.000
      v/007/12                            | VARCHAR          | 007/12
      v/1/NA/2.5                          | DOUBLE           | 1.0/""/2.5
      v/123456789012345678901             | VARCHAR          | 123456789012345678901
      a;b/1,234;2,345                     | DOUBLE DOUBLE    | 1.234,2.345
      a,b/"1,234",2.5                     | BIGINT DOUBLE    | 1234,2.5
      a,b/1.234,x                         | DOUBLE VARCHAR   | 1.234,x
      n,ts/1704164645,1704164645          | BIGINT TIMESTAMP | 1704164645,2024-01-02 03:04:05.000
      d,ok/2024-01-02,TRUE                | DATE BOOLEAN     | 2024-01-02,true
      d,ok/2024-01-02,1/2024-01-03,2/Total,3 | DATE BIGINT   | 2024-01-02,1/2024-01-03,2
      name,city/Ann,/Bob,Rome             | VARCHAR VARCHAR  | Ann,/Bob,Rome
      ,a/0,x/1,y                          | BIGINT VARCHAR   | 0,x/1,y
      """)
  void eachColumnGetsTheNarrowestTypeThatLosesNothing(String text, String types, String expected)
      throws IOException {
    DataFile file = file("in.csv", text.replace('/', '\n'));
    Schema schema = file.inferSchema();
    assertThat(schema.columns().stream().map(column -> column.type().toString()))
        .containsExactly(types.split(" "));
    assertThat(rows(file, schema)).isEqualTo(expected.replace('/', '\n') + "\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          5/3/24 8:00 AM   | date_order | mdy         | 2024-05-03 08:00:00.000
          24.05.03 08:00   | date_order | dmy         | 2003-05-24 08:00:00.000
          45415.333681     | epoch_unit | spreadsheet | 2024-05-03 08:00:30.000
          45415.3336834491 | epoch_unit | spreadsheet | 2024-05-03 08:00:30.250
          45415            | epoch_unit | spreadsheet | 2024-05-03 00:00:00.000
          45415            | epoch_unit | seconds     | 1970-01-01 12:36:55.000
          """)
  void aTimeThatIsNotCertainNeedsItsOption(String time, String option, String value, String read)
      throws IOException {
    String text = "time,device,temp\n" + time + ",a,1.5\n";
    assertThatThrownBy(() -> rows(file("in.csv", text), SENSOR))
        .hasMessageContainingAll("line 2", option, value);
    DataFile file = file("in.csv", text, option, value);
    assertThat(rows(file, SENSOR)).startsWith(read);
    assertThat(rows(file, file.inferSchema())).startsWith(read);
  }

  @Test
  void aValueFarDownTheFileSettlesTheDateOrder() throws IOException {
    DataFile file =
        file(
            "in.csv",
            "time,device,temp\n" + "01/02/2024,a,1\n".repeat(50_000) + "01/13/2024,a,1\n");
    assertThat(rows(file, SENSOR)).startsWith("2024-01-02");
  }

  @Test
  void anotherEncodingNamesTheLineAndTheOption() throws IOException {
    Path path =
        Files.writeString(
            folder.resolve("in.csv"),
            "time,device,temp\n2024-01-02,a,1\n2024-01-02,Süd,1\n",
            StandardCharsets.ISO_8859_1);
    assertThatThrownBy(() -> rows(DataFile.of(path, Map.of()), SENSOR))
        .hasMessageContainingAll("line 3", "encoding =");
    assertThat(rows(DataFile.of(path, Map.of("encoding", "windows-1252")), SENSOR)).contains("Süd");
  }

  @ParameterizedTest
  @ValueSource(strings = {"out.csv", "out.csv.gz", "out.jsonl"})
  void whatIsWrittenReadsBack(String name) {
    BatchBuilder builder = new BatchBuilder(SENSOR);
    for (String text : List.of("=1+1", "'=1", " a ", "a,\"b\"\nc", "-5", "油罐")) {
      builder.addRow(1_704_164_645_007L, text, 0.1 + 0.2);
    }
    builder.addRow(-1L, null, Double.NaN);
    Batch written = builder.build();
    Path path = folder.resolve(name);
    assertThat(FileExport.write(path, Map.of(), SENSOR, new ArrayDeque<>(List.of(written))::poll))
        .isEqualTo(7);
    DataFile file = DataFile.of(path, Map.of());
    assertThat(file.inferSchema()).isEqualTo(SENSOR);
    try (BatchReader reader = file.read(SENSOR)) {
      Batch read = reader.next();
      for (int row = 0; row < written.size(); row++) {
        assertThat(read.row(row)).isEqualTo(written.row(row));
      }
    }
  }

  @Test
  void aSourceThatCannotLookAheadAsksWhatTwelveDigitsMean() {
    byte[] message = "{\"time\":202401020800}".getBytes(StandardCharsets.UTF_8);
    BatchBuilder rows = new BatchBuilder(SENSOR);
    List<String> causes = new ArrayList<>();
    for (Map<String, String> options :
        List.of(Map.<String, String>of(), Map.of("epoch_unit", "digits"))) {
      MessageDecoder.factory(SENSOR, new Settings(options))
          .get()
          .decode(message, 0, message.length, rows, (text, cause) -> causes.add(cause));
    }
    assertThat(causes).singleElement().asString().contains("epoch_unit = 'digits'");
    assertThat(rows.build().row(0)).containsExactly(1_704_182_400_000L, null, null);
  }

  @Test
  void aWorkbookIsToldFromTextInAnotherEncoding() throws IOException {
    Path path = Files.write(folder.resolve("in.xlsx"), new byte[] {'P', 'K', 3, 4, (byte) 0xff});
    assertThatThrownBy(() -> DataFile.of(path, Map.of()).inferSchema())
        .hasMessageContaining("as CSV");
  }

  @Test
  void aDayAndATimeOfDayInTwoFieldsFillOneColumn() throws IOException {
    String text =
        "Date;Time;Device;Temp\n1/2/2024;3:04:05 AM;a;59,5\n1/13/2024;03:04:06;b;1066,25\n";
    assertThat(rows(file("in.csv", text), SENSOR)).isEqualTo(CLEAN);
    assertThatThrownBy(() -> rows(file("in.csv", text + ";03:04:07;b;1\n"), SENSOR))
        .hasMessageContainingAll("line 4", "not a valid TIMESTAMP");
    String late =
        "date,time,device,temp\n" + "01/02/2024,03:04,a,1\n".repeat(600) + "13/02/2024,03:04,a,1\n";
    assertThat(rows(file("in.csv", late), SENSOR)).startsWith("2024-02-01 03:04");
  }
}
