package dev.tufa.bench.patterns;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.Session;
import dev.tufa.bench.workload.Answer;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Patterns made by SQL on an engine in memory, each followed by a subscription. */
final class TufaRoutes implements RouteWatcher {
  private final Engine engine = Engine.open(EngineConfig.inMemory());
  private final List<StreamLog> outputs = new ArrayList<>();
  private final List<Cursor> cursors = new ArrayList<>();

  private final long[] read;

  TufaRoutes(List<List<String>> routes, String options) {
    read = new long[routes.size()];
    try (Session session = engine.session(Access.OWNER)) {
      session.execute("CREATE STREAM readings (t TIMESTAMP, tag VARCHAR, area VARCHAR, pr DOUBLE)");
      for (List<String> route : routes) {
        String name = "route" + outputs.size();
        String steps =
            IntStream.range(0, route.size())
                .mapToObj(i -> "s%d AS area = '%s'".formatted(i, route.get(i)))
                .collect(Collectors.joining(", "));
        session.execute(
            "CREATE PATTERN %s ON readings PARTITION BY tag MATCH %s WITHIN %d MILLISECONDS DEFINE %s PROBABILITY pr AT LEAST %s WITH (%s)"
                .formatted(
                    name,
                    tree(0, route.size()),
                    Traffic.WITHIN_MILLIS,
                    steps,
                    Traffic.LEAST_PROBABILITY,
                    options));
        outputs.add(((StreamRelation) engine.catalog().scope().relation(name)).log());
        cursors.add(engine.subscribe(name, 0));
      }
    }
  }

  private static String tree(int from, int to) {
    int middle = (from + to + 1) / 2;
    return to - from == 1
        ? "s" + from
        : "SEQ(" + tree(from, middle) + ", " + tree(middle, to) + ")";
  }

  @Override
  public void watch(List<Traffic.Reading> readings, Answer answer) {
    try (Appender rows = engine.appender("readings")) {
      for (Traffic.Reading reading : readings) {
        rows.append(reading.time())
            .append(reading.tag())
            .append(reading.area())
            .append(reading.probability())
            .endRow();
      }
    }
    for (int route = 0; route < cursors.size(); route++) {
      engine.catalog().store().catchUp(outputs.get(route), () -> false);
      Cursor cursor = cursors.get(route);
      while (read[route] < outputs.get(route).endOffset()) {
        Batch rows = requireNonNull(cursor.next(0));
        read[route] += rows.size();
        for (int row = 0; row < rows.size(); row++) {
          Traffic.found(answer, route, rows.longs(0).values[row], rows.texts(1).text(row));
        }
      }
    }
  }

  @Override
  public void close() {
    cursors.forEach(Cursor::close);
    engine.close();
  }
}
