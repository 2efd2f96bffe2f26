package dev.tufa.server.durability;

import static dev.tufa.server.durability.StoredFolder.SINK_FILE;
import static dev.tufa.server.durability.StoredFolder.awaitConnectors;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.storage.store.Store;
import dev.tufa.testing.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Goes on from a folder of format 1 that was copied from a live feed, as a crash would leave it.
 * Its first rows are gone, so a rule that cannot use its snapshot has no other way back.
 */
class UpgradeTest {
  private static final LocalDateTime START = LocalDateTime.of(2025, 1, 1, 0, 0);

  /** In seconds from the start. */
  private static final int UPGRADE = 610;

  private static final int END = 900;

  /** The rules that give just the rows that they would if this version had run them all along. */
  private static final List<String> EXACT =
      List.of(
          ("plain by_row by_window by_time unkeyed of_view divided patient finder held lasting"
                  + " mostly dead warm busy failing over_limit slow detour peaks dips ahead")
              .split(" "));

  @TempDir Path root;
  private final AtomicReference<Instant> now = new AtomicReference<>(instant(0));
  private final StoredFolder folder = new StoredFolder("1-trimmed", now::get);

  @Test
  void everyRuleGoesOnFromItsSnapshotWhenTheFirstRowsAreGone() throws Exception {
    Path other = Files.createDirectory(root.resolve("other"));
    Map<String, List<String>> expected = goOn(runUpToTheUpgrade(other, false), tufa -> {});
    now.set(instant(UPGRADE));
    Path data = folder.unpack(root);
    try (Store store = Store.open(data, now::get)) {
      assertThat(store.entries())
          .filteredOn(entry -> entry.definition().kind().equals("STREAM"))
          .hasSize(2)
          .allMatch(stream -> store.log(stream).startOffset() > 0);
    }
    Map<String, List<String>> found = goOn(data, UpgradeTest::checkStories);
    // This saved maximum is a whole number, so the division under it stays whole.
    expected.computeIfPresent(
        "divided",
        (rule, rows) ->
            rows.stream().map(row -> row.replaceFirst("(\"max[^:]*:\\d)\\.0", "$1")).toList());
    SoftAssertions.assertSoftly(
        softly ->
            EXACT.forEach(
                rule ->
                    softly
                        .assertThat(found.get(rule))
                        .as(rule)
                        .isNotEmpty()
                        .isEqualTo(expected.get(rule))));
    assertThat(root.resolve(SINK_FILE)).hasSameTextualContentAs(other.resolve(SINK_FILE));
  }

  /** What began before the upgrade, and can be checked by hand against {@link #status}. */
  private static void checkStories(Sql tufa) throws SQLException {
    assertThat(incidents(tufa, "held"))
        .containsExactly("700, a, RAISED, 700", "820, a, CLEARED, 700");
    assertThat(incidents(tufa, "lasting"))
        .containsExactly(
            "100, b, RAISED, 100",
            "200, c, RAISED, 200",
            "650, c, CLEARED, 200",
            "750, b, CLEARED, 100");
    assertThat(incidents(tufa, "failing"))
        .containsExactly("660, c, RAISED, 660", "780, c, CLEARED, 660");
    assertThat(incidents(tufa, "dead")).containsExactly("660, d, RAISED, 660");
    assertThat(
            tufa.lines("SELECT " + seconds("start_time") + ", " + seconds("time") + " FROM detour"))
        .containsExactly("300, 850");
    // The models are warm from the first row on, and know what is usual.
    assertThat(tufa.lines("SELECT count(*) FROM scored WHERE " + seconds("time") + " > " + UPGRADE))
        .containsExactly(Integer.toString(2 * 3 * (END - UPGRADE) / 2));
    assertThat(
            tufa.lines(
                "SELECT "
                    + seconds("time")
                    + ", k FROM spiked WHERE "
                    + seconds("time")
                    + " > "
                    + UPGRADE))
        .containsExactly("614, a");
  }

  /** Writes the folder. It was run once, with the classes of the release that wrote format 1. */
  @Test
  @EnabledIfSystemProperty(named = "tufa.writeFormat", matches = "1-trimmed")
  void writeTheFolder() throws Exception {
    folder.pack(runUpToTheUpgrade(root, true), root);
  }

  private Path runUpToTheUpgrade(Path files, boolean trims) throws Exception {
    Path copy = files.resolve("copy");
    try (Engine engine = open(files.resolve("first"));
        Sql tufa = new Sql(EmbeddedDriver.connect(engine))) {
      Store store = engine.catalog().store();
      folder.createObjects(engine, files);
      feed(tufa, store, 0, 300);
      tufa.run("UPDATE limits SET high = high - 1");
      feed(tufa, store, 300, UPGRADE - 10);
      if (trims) {
        // A slow snapshot, or a query that was cut short, holds rows back for a while.
        await()
            .atMost(Duration.ofMinutes(2))
            .untilAsserted(
                () -> {
                  store.maintain();
                  requireFirstRowsGone(tufa);
                });
      }
      feed(tufa, store, UPGRADE - 10, UPGRADE);
      awaitConnectors(tufa);
      store.backup(copy);
    }
    return copy;
  }

  private interface Check {
    void on(Sql tufa) throws SQLException;
  }

  /** Feeds the rest, with one more restart, and returns the rows that each rule has added. */
  private Map<String, List<String>> goOn(Path data, Check check) throws Exception {
    Map<String, String> before = new HashMap<>();
    try (Engine engine = open(data);
        Sql tufa = new Sql(EmbeddedDriver.connect(engine))) {
      for (String rule : EXACT) {
        before.put(rule, tufa.text("SELECT count(*) FROM " + rule));
      }
      feed(tufa, engine.catalog().store(), UPGRADE, UPGRADE + 10);
      requireNoTrouble(engine.catalog().store());
    }
    Map<String, List<String>> added = new HashMap<>();
    try (Engine engine = open(data);
        Sql tufa = new Sql(EmbeddedDriver.connect(engine))) {
      feed(tufa, engine.catalog().store(), UPGRADE + 10, END);
      requireNoTrouble(engine.catalog().store());
      for (String rule : EXACT) {
        added.put(
            rule, tufa.lines("SELECT * FROM " + rule + " WHERE _offset >= " + before.get(rule)));
      }
      awaitConnectors(tufa);
      check.on(tufa);
    }
    return added;
  }

  private static void requireFirstRowsGone(Sql tufa) throws SQLException {
    assertThat(tufa.lines("SELECT name FROM sys.streams WHERE first_offset > 0"))
        .contains("s", "waiting");
  }

  private static void requireNoTrouble(Store store) {
    store.entries().stream()
        .flatMap(entry -> store.findJob(entry).stream())
        .forEach(job -> assertThat(job.stats().lastError()).as(job.output().name()).isNull());
  }

  private Engine open(Path data) {
    return Engine.open(EngineConfig.inMemory().withData(data).withClock(now::get));
  }

  /** Each key has a reading every 2 seconds, sent every 10. The key d stops at 300. */
  private void feed(Sql tufa, Store store, int after, int through) throws SQLException {
    for (int sent = after + 10; sent <= through; sent += 10) {
      Random random = new Random(sent * 7919L);
      List<List<Object>> rows = new ArrayList<>();
      for (int second = sent - 8; second <= sent; second += 2) {
        for (String key : second <= 300 ? List.of("a", "b", "c", "d") : List.of("a", "b", "c")) {
          rows.add(
              List.of(
                  START.plusSeconds(second),
                  key,
                  (400 + random.nextInt(200)) / 10.0,
                  random.nextInt(10),
                  status(key, second),
                  key.equals("a") && second == 614 ? 500.0 : 0.0));
        }
      }
      now.set(instant(sent));
      tufa.insert("s", rows);
      tufa.insert("waiting", rows.stream().map(row -> row.subList(0, 3)).toList());
      store.runTimers();
    }
  }

  private static int status(String key, int second) {
    return switch (key) {
      case "a" ->
          second == 300 ? 303 : second == 850 ? 304 : second >= 400 && second < 800 ? 301 : 200;
      case "b" -> second >= 100 && second < 740 ? 302 : 200;
      // Six failures among the 90 rows of the windows that end at 660 and 720.
      case "c" ->
          (second >= 592 && second < 596) || (second >= 600 && second < 608)
              ? 500
              : second >= 200 && second < 640 ? 302 : 200;
      default -> 200;
    };
  }

  private static List<String> incidents(Sql tufa, String alert) throws SQLException {
    return tufa.lines(
        "SELECT %s, k, state, %s FROM %s".formatted(seconds("time"), seconds("since"), alert));
  }

  private static String seconds(String column) {
    return "TIMESTAMPDIFF(SECOND, TIMESTAMP '2025-01-01 00:00:00', " + column + ")";
  }

  private static Instant instant(int second) {
    return START.plusSeconds(second).toInstant(ZoneOffset.UTC);
  }
}
