package dev.tufa.bench.tufa;

import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Contender;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.Workload;
import java.io.IOException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A query through embedded JDBC, on a data folder that was closed and opened again. */
public final class TufaOnDisk implements Contender {
  private final Scratch scratch = Scratch.create();
  private @Nullable TufaHistory reopened;

  public TufaOnDisk() throws IOException {}

  @Override
  public boolean supports(Workload workload) {
    return true;
  }

  @Override
  public long run(Workload workload, Events events, Answer answer) throws SQLException {
    if (reopened == null) {
      DataFolder.fill(
          scratch.folder(), "events", TufaRules.STREAM, engine -> TufaRules.append(engine, events));
      reopened = new TufaHistory(scratch.folder());
    }
    return reopened.run(workload, events, answer);
  }

  @Override
  public void close() throws SQLException, IOException {
    if (reopened != null) {
      reopened.close();
    }
    scratch.close();
  }
}
