package dev.tufa.adapter.engine;

import static dev.tufa.adapter.catalog.SystemTables.number;
import static dev.tufa.adapter.catalog.SystemTables.text;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.formats.file.FileBatches;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The files that COPY is reading now, for {@code sys.loads}. Thread-safe. */
final class Loads {
  private static final Schema COLUMNS =
      Schema.of(text("target"), text("file"), number("row_count"), number("percent_read"));

  private final Set<Load> running = ConcurrentHashMap.newKeySet();

  RowsRelation table() {
    return new RowsRelation(
        "loads",
        COLUMNS,
        () -> {
          BatchBuilder rows = new BatchBuilder(COLUMNS);
          running.forEach(load -> rows.addRow(load.target, load.file, load.rowCount, load.percent));
          return Feed.of(rows.build());
        });
  }

  Load begin(String target, Path file) {
    Load load = new Load(target, String.valueOf(file.getFileName()));
    running.add(load);
    return load;
  }

  final class Load implements FileBatches.Watcher, AutoCloseable {
    private final String target;
    private final String file;
    private volatile long rowCount;
    private volatile long percent;

    private Load(String target, String file) {
      this.target = target;
      this.file = file;
    }

    @Override
    public void advanced(long rows, double share) {
      rowCount = rows;
      percent = (long) (share * 100);
    }

    @Override
    public void close() {
      running.remove(this);
    }
  }
}
