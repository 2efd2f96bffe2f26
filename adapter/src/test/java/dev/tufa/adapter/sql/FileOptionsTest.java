package dev.tufa.adapter.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A file's name and its options take effect, or are refused. */
class FileOptionsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          COPY (VALUES 1) TO '@x.parquet' WITH (format = 'csv')    | promises another format
          COPY (VALUES 1) TO '@x.parquet' WITH (header = false)    | no option header
          SELECT * FROM read_parquet('@in.csv')                    | no Parquet file
          COPY (VALUES 1) TO '@x.PARQUET.gz' WITH (format = 'csv') | cannot write a .parquet file
          COPY (VALUES 1) TO '@x.csv.zst'                          | cannot write a .zst file
          COPY (VALUES 1) TO '@x.xlsx'                             | cannot write a .xlsx file
          COPY (VALUES 1) TO '@x.xml'                              | add the option format
          COPY (VALUES 1) TO '@x.csv' WITH (format = 'parquet')    | promises another format
          COPY (VALUES 1) TO '@x.json' WITH (header = false)       | no option header
          COPY (VALUES 1) TO '@x.csv' WITH (time_zone = 'CET')     | no option time_zone
          SELECT * FROM read_json('@in.json', 'delimiter = ;')     | no option delimiter
          SELECT * FROM read_json('@in.json', 'header = false')    | no option header
          SELECT * FROM read_csv('@in.csv', 'decimal = ., decimal = ,')         | given twice
          SELECT * FROM read_csv('@in.csv', 'header = false, header_line = 1')  | header_line
          SELECT * FROM read_csv('@in.csv', 'header_line = 9')                  | header_line
          SELECT * FROM read_csv('@in.csv', 'epoch_unit = seconds')             | epoch_unit is for times
          SELECT * FROM read_csv('@in.csv', 'time_zone = CET')                  | time_zone is for times
          SELECT * FROM read_csv('@in.parquet')                                 | no .parquet file
          """)
  void whatWouldHaveNoEffectIsRefused(String statement, String message) throws Exception {
    Files.writeString(folder.resolve("in.csv"), "moment,v\n1704164645,1\n");
    Files.writeString(folder.resolve("in.json"), "{\"v\": 1}");
    Files.write(folder.resolve("in.parquet"), new byte[] {'P', 'A', 'R', '1', (byte) 0xff});
    try (Sql sql = Sql.inMemory()) {
      assertThatThrownBy(
              () -> Sql.lastLines(sql.connection(), statement.replace("@", folder + "/")))
          .hasMessageContaining(message);
    }
    assertThat(folder).isDirectoryNotContaining("glob:**/x.*");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'x.tsv'                        | a>b/1>2/
          'x.tsv' WITH (delimiter = ';') | a;b/1;2/
          'x.txt'                        | a,b/1,2/
          'x'                            | a,b/1,2/
          'x.2024-01-31'                 | a,b/1,2/
          'x.dat' WITH (format = 'json') | {"a":1,"b":2}/
          """)
  void aNameChoosesTheFormat(String target, String text) throws Exception {
    try (Sql sql = Sql.inMemory()) {
      sql.run("COPY (SELECT 1 AS a, 2 AS b) TO '" + folder + "/" + target.substring(1));
    }
    assertThat(folder.resolve(target.substring(1, target.indexOf('\'', 1))))
        .hasContent(text.replace('/', '\n').replace('>', '\t'));
  }

  @Test
  void aDecimalCommaIsForJsonsTextAndNotItsNumbers() throws Exception {
    Path file = Files.writeString(folder.resolve("in.json"), "{\"a\": 1.234, \"b\": \"1.234,5\"}");
    try (Sql sql = Sql.inMemory()) {
      sql.run(
          "CREATE TABLE t (a DOUBLE, b DOUBLE)", "COPY t FROM '" + file + "' WITH (decimal = ',')");
      assertThat(sql.text("SELECT * FROM t")).isEqualTo("1.234, 1234.5");
      assertThat(sql.text("SELECT a FROM read_json('" + file + "', 'decimal = ,')"))
          .isEqualTo("1.234");
    }
  }
}
