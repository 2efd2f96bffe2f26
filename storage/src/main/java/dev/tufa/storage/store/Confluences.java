package dev.tufa.storage.store;

import dev.tufa.storage.disk.Storage;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.Jobs;
import dev.tufa.storage.log.Confluence;
import dev.tufa.storage.log.Logs;
import dev.tufa.storage.log.StreamLog;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A store's {@link Confluence}s, each of which lasts as long as a job reads it. */
record Confluences(Storage storage, Logs logs, Jobs jobs) {
  /** One of these inputs that still has all their rows. */
  Optional<Confluence> admitting(List<StreamLog> inputs) {
    return logs.confluences().stream()
        .filter(each -> each.inputs().equals(inputs) && each.admit())
        .findFirst();
  }

  /** The outputs of the jobs that read a log together with others. */
  Stream<StreamLog> madeFrom(StreamLog log) {
    return logs.confluences().stream()
        .filter(each -> each.inputs().contains(log))
        .flatMap(each -> jobs.readersOf(each.log()).stream())
        .map(Job::output);
  }

  /** Also those that a failed or interrupted CREATE has left. */
  void dropUnread() {
    for (Confluence each : logs.confluences()) {
      if (jobs.readersOf(each.log()).isEmpty()) {
        each.stop();
        storage.commit(
            transaction -> {
              transaction.freesSpace();
              each.drop(transaction);
            });
      }
    }
  }
}
