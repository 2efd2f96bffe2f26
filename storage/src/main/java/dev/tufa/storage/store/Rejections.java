package dev.tufa.storage.store;

import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Storage;
import dev.tufa.storage.disk.Transaction;
import dev.tufa.storage.job.Problem;
import dev.tufa.storage.job.ProblemList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The newest messages that each source could not turn into rows. Saved within a second or so. */
final class Rejections {
  private static final String RECORD = "rejected/";

  private final Map<Long, ProblemList> lists = new ConcurrentHashMap<>();
  private final Set<Long> unsaved = ConcurrentHashMap.newKeySet();

  Rejections(Storage storage) {
    storage
        .takeRecords(RECORD)
        .forEach(
            (owner, bytes) ->
                lists.put(Long.parseLong(owner), Records.parse(bytes, new ProblemList()::read)));
  }

  void add(long owner, Problem problem) {
    lists.computeIfAbsent(owner, id -> new ProblemList()).add(problem);
    unsaved.add(owner);
  }

  ProblemList of(long owner) {
    return lists.getOrDefault(owner, new ProblemList());
  }

  void save(Transaction transaction) {
    for (long owner : List.copyOf(unsaved)) {
      unsaved.remove(owner);
      transaction.onRollback(() -> unsaved.add(owner));
      transaction.put(RECORD + owner, of(owner)::write);
    }
  }

  void remove(Transaction transaction, long owner) {
    unsaved.remove(owner);
    transaction.remove(RECORD + owner);
    transaction.afterCommit(() -> lists.remove(owner));
  }
}
