package dev.tufa.adapter.alert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tufa.adapter.notice.Incidents.Acknowledgement;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Store;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Who has taken on which of an alert's incidents. No row depends on that, so it is no state of a
 * job, but a property of an entry that lasts as long as the alert's rows. Thread-safe.
 */
final class Acknowledgements {
  private static final String PROPERTY = "acknowledged";

  private final Store store;
  private final CatalogEntry keeper;

  /** By incident. It is replaced, never changed. */
  private volatile ObjectNode saved;

  Acknowledgements(Store store, CatalogEntry keeper) {
    this.store = store;
    this.keeper = keeper;
    saved = Notice.object(keeper.definition().properties().getOrDefault(PROPERTY, "{}"));
  }

  boolean isEmpty() {
    return saved.isEmpty();
  }

  @Nullable Acknowledgement of(Notice raise) {
    JsonNode found = saved.get(raise.incidentId());
    return found == null ? null : new Acknowledgement(found.get(0).asText(), found.get(1).asLong());
  }

  /**
   * Acknowledges the picked ones among the open incidents, forgets those that have ended, and
   * counts what is new. An incident keeps its first acknowledgement.
   */
  synchronized long add(List<Notice> open, Predicate<Integer> picked, Acknowledgement by) {
    ObjectNode next = saved.objectNode();
    long count = 0;
    for (int i = 0; i < open.size(); i++) {
      String id = open.get(i).incidentId();
      if (saved.has(id)) {
        next.set(id, saved.get(id));
      } else if (picked.test(i)) {
        next.putArray(id).add(by.user()).add(by.time());
        count++;
      }
    }
    store.addProperties(keeper, Map.of(PROPERTY, next.toString()));
    saved = next;
    return count;
  }
}
