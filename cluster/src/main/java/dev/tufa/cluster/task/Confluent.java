package dev.tufa.cluster.task;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.plan.Program;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.cluster.exchange.Parcel;
import dev.tufa.cluster.script.ScriptCatalog;
import dev.tufa.cluster.script.Task;
import dev.tufa.storage.log.ConfluenceRows;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.NullColumns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Decodes the parcels for a rule on several streams, into the one schema that it reads. */
final class Confluent implements Function<Parcel, Batch> {
  private final ConfluenceRows form;
  private final Map<Integer, Integer> inputsBySender = new HashMap<>();
  private final NullColumns nulls = new NullColumns();

  Confluent(ScriptCatalog catalog, Task task, Program program) {
    form = program.confluenceRows();
    List<String> streams = program.inputs().stream().map(StreamRelation::name).toList();
    for (Task producer : task.inputs()) {
      String stream =
          producer.kind() == Task.Kind.SOURCE
              ? catalog.source(producer.object()).stream()
              : producer.object();
      for (int copy = 0; copy < producer.parallelism(); copy++) {
        inputsBySender.put(producer.firstSender() + copy, streams.indexOf(stream));
      }
    }
  }

  @Override
  public Batch apply(Parcel parcel) {
    int input = requireNonNull(inputsBySender.get(parcel.sender()));
    Batch rows = parcel.decode(form.inputs().get(input).schema());
    return form.of(input, new LogEntry(0, 0, rows, null), nulls)
        .plus(rows.column(rows.width() - 1));
  }
}
