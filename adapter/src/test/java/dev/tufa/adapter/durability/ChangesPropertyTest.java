package dev.tufa.adapter.durability;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.parse.SqlText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Mixes every kind of change with inserts, compaction, restarts and crashes, and compares all that
 * is stored with a plain model. {@code -Dtufa.seeds=100} makes a long run of it.
 */
class ChangesPropertyTest {
  private static final int STEPS = 70;
  private static final List<String> KEYS = List.of("a", "b");

  /** One of the stream's columns after time and k. The first is the one that rules read. */
  private static final class Field {
    String name;
    String type = "INTEGER";

    Field(String name) {
      this.name = name;
    }
  }

  private record Row(int second, String key, Map<Field, Integer> values) {}

  @TempDir Path root;

  private final List<Field> fields = new ArrayList<>(List.of(new Field("v")));
  private final List<Row> rows = new ArrayList<>();
  private final List<String> rises = new ArrayList<>();
  private final List<String> breaches = new ArrayList<>();
  private final List<String> copies = new ArrayList<>();
  private final Map<String, Integer> previous = new HashMap<>();
  private final Map<String, Integer> limits = new HashMap<>(Map.of("a", 5, "b", 5));
  private final List<String> history = new ArrayList<>();
  private String stream = "s";
  private String table = "limits";
  private String limit = "most";
  private int factor = 1;
  private int margin;
  private int second;
  private int names;
  private Random random;
  private Site site;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("tufa.seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whatIsStoredIsWhatThePlainModelHas(long seed) {
    random = new Random(seed);
    List<Runnable> changes =
        List.of(
            this::addColumn,
            this::dropColumn,
            this::renameColumn,
            this::widenColumn,
            this::renameStream,
            this::replaceView,
            this::deployMargin,
            this::setLimit,
            this::alterTable,
            this::delete,
            this::truncate,
            this::setOption,
            this::replaceStream,
            this::repeatRow,
            this::restart,
            this::restart,
            this::compact);
    try (Site opened = new Site(root.resolve("data"))) {
      site = opened;
      run(
          "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v INTEGER) WITH (deduplicate_by = 'time, k')");
      run("CREATE TABLE limits (id VARCHAR PRIMARY KEY, most INTEGER)");
      run("INSERT INTO limits VALUES ('a', 5), ('b', 5)");
      run(view());
      run(detector());
      run("CREATE VIEW joined AS SELECT time, k, v - most AS excess FROM s JOIN limits ON k = id");
      run("CREATE DETECTOR breach ON joined PARTITION BY k METRICS (excess > 0)");
      run("CREATE MATERIALIZED VIEW copied AS SELECT time, k, CAST(v AS INTEGER) AS n FROM s");
      for (int step = 0; step < STEPS; step++) {
        insert();
        pick(changes).run();
        if (step % 10 == 9) {
          check();
        }
      }
    }
  }

  private void run(String sql) {
    history.add(sql);
    site.run(sql);
  }

  private <T> T pick(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  private String view() {
    return "CREATE OR REPLACE VIEW w AS SELECT time, k, %d * %s AS x FROM %s"
        .formatted(factor, fields.get(0).name, stream);
  }

  private String detector() {
    return "CREATE DETECTOR rise ON w PARTITION BY k METRICS (x > prev(x) + %d)".formatted(margin);
  }

  private void insert() {
    for (int left = random.nextInt(4); left > 0; left--) {
      Map<Field, Integer> values = new HashMap<>();
      fields.forEach(field -> values.put(field, random.nextInt(10)));
      Row row = new Row(++second, pick(KEYS), values);
      write(row);
      rows.add(row);
      int value = values.get(fields.get(0));
      Integer last = previous.put(row.key, value);
      if (last != null && factor * value > factor * last + margin) {
        rises.add(row.second + "|" + row.key);
      }
      if (value > limits.get(row.key)) {
        breaches.add(row.second + "|" + row.key);
      }
      copies.add(row.second + "|" + row.key + "|" + value);
    }
  }

  private void write(Row row) {
    run(
        "INSERT INTO %s VALUES (%s, '%s'%s)"
            .formatted(
                stream,
                timeOf(row.second),
                row.key,
                fields.stream().map(field -> ", " + row.values.get(field)).collect(joining())));
  }

  private static String timeOf(int second) {
    return SqlText.timestamp(1_600_000_000_000L + second * 1000L);
  }

  private void repeatRow() {
    if (!rows.isEmpty()) {
      write(pick(rows));
    }
  }

  private void addColumn() {
    // A name may be that of a column which was dropped.
    String name = "c" + random.nextInt(4);
    run("ALTER STREAM %s ADD COLUMN IF NOT EXISTS %s INTEGER".formatted(stream, name));
    if (fields.stream().noneMatch(field -> field.name.equals(name))) {
      fields.add(new Field(name));
    }
  }

  private void dropColumn() {
    Field field = pick(fields);
    String sql = "ALTER STREAM %s DROP COLUMN %s".formatted(stream, field.name);
    if (field.equals(fields.get(0))) {
      assertThatThrownBy(() -> run(sql)).hasMessageContaining("would break");
    } else {
      run(sql);
      fields.remove(field);
    }
  }

  private void renameColumn() {
    Field field = pick(fields);
    String name = "n" + ++names;
    run("ALTER STREAM %s RENAME COLUMN %s TO %s".formatted(stream, field.name, name));
    field.name = name;
  }

  private void widenColumn() {
    Field field = pick(fields);
    if (field.type.equals("INTEGER")) {
      field.type = pick(List.of("BIGINT", "DOUBLE", "DECIMAL(12, 2)"));
      run("ALTER STREAM %s ALTER COLUMN %s TYPE %s".formatted(stream, field.name, field.type));
      if (field.equals(fields.get(0))) {
        warmUp();
      }
    }
  }

  private void renameStream() {
    String name = "s" + ++names;
    run("ALTER STREAM %s RENAME TO %s".formatted(stream, name));
    stream = name;
  }

  private void replaceView() {
    factor++;
    run(view());
    warmUp();
  }

  private void deployMargin() {
    margin++;
    String sql = "APPLY " + SqlText.string(detector());
    history.add(sql);
    assertThat(site.rows(sql)).contains("change|DETECTOR|rise");
    warmUp();
  }

  /** A rule that warms up sees only the rows that are stored. */
  private void warmUp() {
    previous.clear();
    rows.forEach(row -> previous.put(row.key, row.values.get(fields.get(0))));
  }

  private void setLimit() {
    String key = pick(KEYS);
    limits.put(key, random.nextInt(10));
    run(
        pick(List.of(
                "UPDATE %s SET %s = %d WHERE id = '%s'",
                "UPSERT INTO %s (%s, id) VALUES (%d, '%s')",
                "INSERT INTO %s (%s, id) VALUES (%d, '%s') ON CONFLICT (id) DO UPDATE SET %2$s = excluded.%2$s"))
            .formatted(table, limit, limits.get(key), key));
  }

  private void alterTable() {
    String name = "t" + ++names;
    int choice = random.nextInt(4);
    run(
        "ALTER TABLE "
            + table
            + List.of(
                    " ADD " + name + " VARCHAR",
                    " ALTER " + limit + " TYPE DOUBLE",
                    " RENAME " + limit + " TO " + name,
                    " RENAME TO " + name)
                .get(choice));
    limit = choice == 2 ? name : limit;
    table = choice == 3 ? name : table;
  }

  private void delete() {
    int from = random.nextInt(second + 1) / 2 + second / 2;
    String key = pick(KEYS);
    run("DELETE FROM %s WHERE time >= %s AND k = '%s'".formatted(stream, timeOf(from), key));
    rows.removeIf(row -> row.second >= from && row.key.equals(key));
  }

  private void truncate() {
    if (random.nextInt(3) == 0) {
      run("TRUNCATE " + stream);
      rows.clear();
    }
  }

  private void setOption() {
    run(
        "ALTER STREAM %s %s"
            .formatted(
                stream,
                pick(
                    List.of(
                        "SET (retention = 1 YEAR)",
                        "SET (series_key = 'k')",
                        "SET (retention = 2 YEARS), RESET (deduplicate_by), SET (deduplicate_by = 'time, k')"))));
  }

  private void replaceStream() {
    fields.add(new Field("r" + ++names));
    run(
        "CREATE OR REPLACE STREAM %s (time TIMESTAMP, k VARCHAR%s) WITH (deduplicate_by = 'time, k')"
            .formatted(
                stream,
                fields.stream()
                    .map(field -> ", " + field.name + " " + field.type)
                    .collect(joining())));
  }

  private void restart() {
    boolean crashes = random.nextBoolean();
    history.add(crashes ? "-- crash" : "-- restart");
    if (crashes) {
      site.crash();
    } else {
      site.restart();
    }
  }

  private void compact() {
    history.add("-- compaction");
    site.maintain();
  }

  private void check() {
    String start = "SELECT TIMESTAMPDIFF(SECOND, " + timeOf(0) + ", time), k";
    String story = String.join(";\n", history);
    assertThat(
            site.rows(
                start
                    + fields.stream()
                        .map(field -> ", CAST(" + field.name + " AS INTEGER)")
                        .collect(joining())
                    + " FROM "
                    + stream))
        .as(story)
        .isEqualTo(
            rows.stream()
                .map(
                    row ->
                        row.second
                            + "|"
                            + row.key
                            + fields.stream()
                                .map(field -> "|" + row.values.get(field))
                                .collect(joining()))
                .toList());
    assertThat(site.rows(start + " FROM rise")).as(story).isEqualTo(rises);
    assertThat(site.rows(start + " FROM breach")).as(story).isEqualTo(breaches);
    assertThat(site.rows(start + ", n FROM copied")).as(story).isEqualTo(copies);
    assertThat(site.rows("SELECT last_error FROM sys.detectors")).as(story).containsOnly("null");
  }
}
