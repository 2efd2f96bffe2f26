package dev.tufa.server.time;

import static dev.tufa.server.time.Plant.DAY;
import static dev.tufa.server.time.Plant.HOUR;
import static dev.tufa.server.time.Plant.MINUTE;
import static dev.tufa.server.time.Plant.SECOND;
import static dev.tufa.server.time.Plant.START;
import static dev.tufa.server.time.Plant.YEAR_2100;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.tufa.server.time.Plant.Reading;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A fleet with skewed clocks, bursts of wrong dates and restarts gives every kind of rule the rows
 * that the clean, sorted readings do, under the conditions that docs/time.md states. {@code
 * -Dseeds=N} tries more.
 */
class FleetPropertyTest {
  private static final List<String> SITES = List.of("a", "b", "c");

  /** It has one device, which is off for a while. */
  private static final String LONE_SITE = "c";

  private static final long MAX_SKEW = 20 * SECOND;
  private static final long LENGTH = 9 * MINUTE;

  /** The rows by which each key shows its disorder have left all windows by then. */
  private static final long FIRST_COMPARED = START + MINUTE;

  private static final long LAST_COMPARED = START + LENGTH - MINUTE;

  private static final List<String> RULES =
      List.of(
          "DETECTOR by_row ON s PARTITION BY k METRICS (v > prev(v) + 12, v > mavg(v, 7) + 8)",
          "DETECTOR by_window ON s PARTITION BY k WINDOW 20 SECONDS STEP 10 SECONDS METRICS"
              + " (count(*) + sum(v) > 0, avg(v) > prev(avg(v)), v > max(v), max(v - prev(v)) > 15)",
          "DETECTOR unkeyed ON s WINDOW 10 SECONDS METRICS (count(*) + sum(v) > 0)",
          "DETECTOR of_view ON smoothed PARTITION BY k METRICS (v > 52)",
          "DETECTOR stacked ON by_row PARTITION BY k WINDOW 30 SECONDS METRICS (count(*) > 0)",
          "ALERT at_once ON s PARTITION BY k WHEN v > 66 CLEAR WHEN v < 44",
          "ALERT held ON s PARTITION BY k WHEN v > 49 FOR 10 SECONDS",
          "ALERT mostly ON s PARTITION BY k"
              + " WHEN v > 55 FOR 6 SECONDS IN 20 SECONDS SAMPLED EVERY 2 SECONDS",
          "ALERT warm ON s PARTITION BY k WINDOW 10 SECONDS WHEN avg(v) > 55",
          "ALERT two_tracks ON s PARTITION BY k WINDOW 10 SECONDS WHEN avg(v) > 55 CLEAR WHEN v < 43",
          "ALERT dead ON s PARTITION BY k WHEN SILENT FOR 40 SECONDS",
          "PATTERN dips ON s PARTITION BY k MATCH SEQ(a, b) WITHIN 20 SECONDS"
              + " DEFINE a AS v > 64, b AS v < 45",
          "PATTERN peaks ON s PARTITION BY k MATCH COUNT(a) >= 3 WITHIN 15 SECONDS DEFINE a AS v > 62",
          "FORECAST ahead ON s PARTITION BY k PREDICT v STEP 5 SECONDS HORIZON 2"
              + " WITH (train_steps = 30)");

  private record Sent(long arrival, Reading reading) {}

  @TempDir Path root;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyKindOfRuleGivesWhatTheCleanSortedRowsDo(int seed) throws SQLException {
    Random random = new Random(seed * 7919L);
    List<Sent> feed = fleet(random);
    boolean isBackfill = seed % 4 == 3;
    String options = seed % 4 == 2 ? "WITH (lateness = 20 SECONDS)" : "";
    List<Reading> opening = options.isEmpty() ? showDisorder() : List.of();
    long delay = isBackfill ? 30 * DAY : 0;
    Map<String, List<String>> expected;
    try (Plant plant = withRules(null, "WITH (lateness = 0 SECONDS)")) {
      plant.waitUntil(START + LENGTH + delay);
      plant.send(opening);
      plant.send(
          feed.stream()
              .map(Sent::reading)
              .sorted(Comparator.comparingLong(Reading::time))
              .toList());
      expected = results(plant, delay);
    }

    try (Plant plant = withRules(root.resolve("data"), options)) {
      plant.waitUntil(START + delay);
      List<Reading> rows = new ArrayList<>();
      // Such rows are judged before anything shows them wrong, so these set off no rule.
      long wrong = List.of(0L, YEAR_2100, START + HOUR).get(random.nextInt(isBackfill ? 2 : 3));
      IntStream.range(0, 2).forEach(i -> rows.add(new Reading(wrong + i, "a", 40)));
      int strays = rows.size();
      rows.addAll(opening);
      long sendAt = START;
      for (Sent next : feed) {
        if (next.arrival > sendAt) {
          plant.waitUntil(sendAt + delay);
          plant.send(rows);
          rows.clear();
          sendAt += random.nextLong(SECOND, 15 * SECOND);
          switch (random.nextInt(25)) {
            case 0 -> plant.restart();
            case 1 -> plant.crash();
            default -> {}
          }
        }
        rows.add(next.reading);
        if (random.nextInt(60) == 0 && next.arrival < LAST_COMPARED - 2 * MINUTE) {
          List<Reading> burst = burst(random, next.reading, isBackfill);
          rows.addAll(burst);
          strays += burst.size();
        }
      }
      plant.send(rows);

      Map<String, List<String>> found = results(plant, delay);
      expected.forEach(
          (rule, clean) -> {
            assertThat(clean).as(rule).isNotEmpty();
            assertThat(without(clean, found.get(rule))).as("missing from " + rule).isEmpty();
            assertThat(without(found.get(rule), clean)).as("unexpected in " + rule).isEmpty();
          });
      assertThat(plant.sql.text("SELECT late_count FROM sys.detectors WHERE name = 'by_row'"))
          .isEqualTo(Integer.toString(strays));
      assertThat(plant.sql.text("SELECT count(*) FROM s"))
          .isEqualTo(Integer.toString(opening.size() + feed.size() + strays));
    }
  }

  /** Here nothing is promised but one answer: leaps are believed, taken back and made again. */
  @ParameterizedTest
  @MethodSource("seeds")
  void howeverWildTheDatesBatchingChangesNoRowAndNoOrder(int seed) throws SQLException {
    Random random = new Random(~seed * 7919L);
    String options = List.of("", "", "WITH (lateness = 20 SECONDS)").get(seed % 3);
    long delay = seed % 2 * 30L * DAY;
    long[] errors = {0, 0, 0, 0, -3 * MINUTE, HOUR, -HOUR, 2 * DAY, -START, YEAR_2100 - START};
    Map<String, Long> errorBySite = new HashMap<>();
    List<Reading> rows = new ArrayList<>();
    for (Sent sent : fleet(random)) {
      Reading right = sent.reading;
      if (!errorBySite.containsKey(right.key()) || random.nextInt(25) == 0) {
        errorBySite.put(right.key(), errors[random.nextInt(errors.length)]);
      }
      rows.add(
          new Reading(right.time() + errorBySite.get(right.key()), right.key(), right.value()));
    }
    try (Plant whole = withRules(null, options);
        Plant cut = withRules(null, options)) {
      for (int from = 0; from < rows.size(); from += 150) {
        List<Reading> part = rows.subList(from, Math.min(rows.size(), from + 150));
        whole.waitUntil(START + delay + from * SECOND);
        cut.waitUntil(START + delay + from * SECOND);
        whole.send(part);
        for (List<Reading> few : Lists.partition(part, 1 + random.nextInt(12))) {
          cut.send(few);
        }
        for (String rule : RULES) {
          String query = "SELECT * FROM " + rule.split(" ", 3)[1];
          assertThat(cut.sql.lines(query)).as(rule).isEqualTo(whole.sql.lines(query));
        }
      }
      assertThat(whole.sql.lines("SELECT name, cause FROM sys.rejected_rows")).isEmpty();
      for (String alert : List.of("at_once", "held", "mostly", "warm", "two_tracks", "dead")) {
        String repeats =
            "SELECT * FROM %s QUALIFY state = coalesce(lag(state) OVER (PARTITION BY k ORDER BY _offset), 'CLEARED')";
        assertThat(whole.sql.lines(repeats.formatted(alert))).as(alert).isEmpty();
      }
    }
  }

  private static List<String> without(List<String> rows, List<String> others) {
    List<String> rest = new ArrayList<>(rows);
    others.forEach(rest::remove);
    return rest;
  }

  private static Plant withRules(Path folder, String options) throws SQLException {
    Plant plant = new Plant(folder, options);
    plant.sql.run(
        "CREATE VIEW smoothed AS SELECT time, k,"
            + " avg(v) OVER (PARTITION BY k ORDER BY time RANGE INTERVAL '9' SECOND PRECEDING) AS v"
            + " FROM s");
    for (String rule : RULES) {
      plant.sql.run("CREATE " + rule);
    }
    return plant;
  }

  /** Each key's first two rows are as far out of order as any that follow. */
  private static List<Reading> showDisorder() {
    List<Reading> rows = new ArrayList<>();
    for (long time : List.of(START - MAX_SKEW, START - 2 * MAX_SKEW)) {
      SITES.forEach(site -> rows.add(new Reading(time, site, 40)));
    }
    return rows;
  }

  /** In order of arrival. No two readings have the same time. */
  private static List<Sent> fleet(Random random) {
    List<Sent> feed = new ArrayList<>();
    int device = 0;
    for (String site : SITES) {
      long offFrom = site.equals(LONE_SITE) ? START + random.nextLong(2, 5) * MINUTE : 0;
      long shift = random.nextLong(MINUTE);
      for (int left = site.equals(LONE_SITE) ? 1 : random.nextInt(2, 4); left > 0; left--) {
        long skew = random.nextLong(MAX_SKEW / SECOND - 2) * SECOND;
        for (long time = START + ++device; time < START + LENGTH; time += 2 * SECOND) {
          double value = 40 + random.nextInt(20) + ((time + shift) / (30 * SECOND) % 2) * 10;
          if (time < offFrom || time > offFrom + 2 * MINUTE) {
            long arrival = time + skew + random.nextLong(SECOND);
            feed.add(new Sent(arrival, new Reading(time, site, value)));
          }
        }
      }
    }
    feed.sort(Comparator.comparingLong(Sent::arrival));
    return feed;
  }

  /** In old data, an hour ahead cannot be told from a real gap at once: see WrongDatesTest. */
  private static List<Reading> burst(Random random, Reading after, boolean isBackfill) {
    long first =
        List.of(0L, YEAR_2100, after.time() + HOUR).get(random.nextInt(isBackfill ? 2 : 3));
    int count = List.of(1, 2, 7, 1000).get(random.nextInt(4));
    return IntStream.range(0, count)
        .mapToObj(i -> new Reading(first + i * SECOND, after.key(), 999))
        .toList();
  }

  /** Whatever is wrongly dated is in it too, unless the rule tests such rows at once. */
  private static Map<String, List<String>> results(Plant plant, long delay) throws SQLException {
    for (int minutes = 1; minutes <= 5; minutes++) {
      plant.waitUntil(START + LENGTH + delay + minutes * MINUTE);
    }
    boolean hasLateness = plant.sql.text("SELECT lateness_millis FROM sys.streams").equals("20000");
    Map<String, List<String>> results = new LinkedHashMap<>();
    for (String rule : RULES) {
      String name = rule.split(" ", 3)[1];
      String wrong =
          hasLateness && rule.startsWith("DETECTOR")
              ? ""
              : " OR time NOT BETWEEN %s AND %s"
                  .formatted(Plant.literal(START - HOUR), Plant.literal(START + HOUR / 2));
      String query =
          "SELECT * FROM %s WHERE time BETWEEN %s AND %s%s"
              .formatted(name, Plant.literal(FIRST_COMPARED), Plant.literal(LAST_COMPARED), wrong);
      results.put(name, plant.sql.lines(query));
    }
    return results;
  }
}
