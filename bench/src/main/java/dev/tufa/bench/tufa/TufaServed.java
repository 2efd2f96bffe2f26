package dev.tufa.bench.tufa;

import dev.tufa.bench.io.Program;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Contender;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.PlainRules;
import dev.tufa.bench.workload.Queries;
import dev.tufa.bench.workload.Workload;
import dev.tufa.client.driver.RemoteAppender;
import dev.tufa.testing.Sql;
import java.io.IOException;
import java.sql.SQLException;

/**
 * {@code tufa serve} in another process, with its own settings and a data folder. The rule is
 * stored, and so are its results. The time runs from the first event to reading the last result.
 */
public final class TufaServed implements Contender {
  private final Program server;
  private final Sql sql;

  public TufaServed() throws IOException, InterruptedException, SQLException {
    server = Program.tufa();
    sql = Sql.open("jdbc:tufa:" + server.url());
  }

  @Override
  public boolean supports(Workload workload) {
    return true;
  }

  @Override
  public long run(Workload workload, Events events, Answer answer) throws SQLException {
    sql.run(
        "DROP STREAM IF EXISTS events CASCADE",
        TufaRules.STREAM,
        workload == Workload.W6
            ? TufaRules.PATTERN
            : "CREATE MATERIALIZED VIEW dips AS "
                + TufaRules.query(workload, PlainRules.FRAME_ROWS)
                    .replaceFirst("window_end", "window_end AS t"));
    long began = System.nanoTime();
    try (RemoteAppender rows = RemoteAppender.open(sql.connection(), "events")) {
      for (int i = 0; i < events.count(); i++) {
        rows.append(events.time(i)).append(events.key(i)).append(events.value(i)).endRow();
      }
    }
    return System.nanoTime()
        - began
        + Queries.time(sql.connection(), "SELECT t, k FROM dips", answer);
  }

  @Override
  public void close() throws SQLException, IOException {
    sql.close();
    server.close();
  }
}
