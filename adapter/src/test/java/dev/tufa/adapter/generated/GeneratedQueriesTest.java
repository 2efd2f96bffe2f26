package dev.tufa.adapter.generated;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.generated.Queries.Query;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Generated queries give DuckDB's rows, and live they give history's. Each seed makes one set of
 * data and its queries. It runs for {@code -Dseconds} from {@code -Dseed}. Without {@code
 * -Dseconds}, that is a minute, and no further than the seeds that are known to pass, however fast
 * the machine.
 */
class GeneratedQueriesTest {
  private static final int QUERIES_PER_SEED = 20;
  private static final long KNOWN_SEEDS = 500;
  private static final int MOST_MISMATCHES = Integer.getInteger("mismatches", 3);

  @Test
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void agreeWithDuckDbAndLive() throws SQLException {
    long end = System.nanoTime() + Duration.ofSeconds(Long.getLong("seconds", 60)).toNanos();
    long endSeed = Long.getLong("seconds") == null ? KNOWN_SEEDS : Long.MAX_VALUE;
    List<String> mismatches = new ArrayList<>();
    try (Referee referee = new Referee();
        Referee shrinking = new Referee()) {
      long seed = Long.getLong("seed", 0);
      do {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        Data data = Data.random(random);
        for (int i = 0; i < QUERIES_PER_SEED && mismatches.size() < MOST_MISMATCHES; i++) {
          Choices choices = new Choices(random);
          Optional<String> mismatch = referee.mismatch(data, Queries.generate(data, choices));
          if (mismatch.isPresent()) {
            mismatches.add("seed " + seed);
            System.out.println(
                "-- Seed "
                    + seed
                    + "\n"
                    + new Shrinker(shrinking, data, choices, mismatch.get()).shrink());
          }
        }
        seed++;
      } while (System.nanoTime() < end && seed < endSeed && mismatches.size() < MOST_MISMATCHES);
      System.out.printf(
          "Up to seed %d, %d queries were compared, %d of them live too. DuckDB refused %d.%n",
          seed, referee.compared, referee.comparedLive, referee.refusedByDuckDb);
      assertThat(mismatches).as("mismatches, which are printed above").isEmpty();
      assertThat(referee.refusedByDuckDb).isLessThan(referee.compared / 10);
      assertThat(referee.comparedLive).isGreaterThan(referee.compared / 20);
    }
  }

  /** Makes a query and its data smaller for as long as they show a mismatch of the same kind. */
  private static final class Shrinker {
    private final Referee referee;
    private Data data;
    private Choices choices;
    private String mismatch;

    Shrinker(Referee referee, Data data, Choices choices, String mismatch) {
      this.referee = referee;
      this.data = data;
      this.choices = choices;
      this.mismatch = mismatch;
    }

    String shrink() throws SQLException {
      for (boolean shrank = true; shrank; ) {
        shrank = simplifyQuery() || cutRows();
      }
      return data.script().stream().map(text -> text.tufa() + ";\n").collect(joining())
          + query(choices).text().tufa()
          + ";\n"
          + mismatch
          + "\n";
    }

    private Query query(Choices tree) {
      return Queries.generate(data, tree.replay());
    }

    private boolean simplifyQuery() throws SQLException {
      int length = query(choices).text().tufa().length();
      for (Choices simpler : choices.simpler()) {
        Query query = query(simpler);
        if (query.text().tufa().length() < length && stillFails(data, query)) {
          choices = simpler;
          return true;
        }
      }
      return false;
    }

    private boolean cutRows() throws SQLException {
      for (Data smaller : data.smaller()) {
        if (stillFails(smaller, query(choices))) {
          data = smaller;
          return true;
        }
      }
      return false;
    }

    private boolean stillFails(Data rows, Query query) throws SQLException {
      Optional<String> again =
          referee.mismatch(rows, query).filter(text -> text.regionMatches(0, mismatch, 0, 5));
      mismatch = again.orElse(mismatch);
      return again.isPresent();
    }
  }
}
