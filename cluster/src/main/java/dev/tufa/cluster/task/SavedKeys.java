package dev.tufa.cluster.task;

import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import dev.tufa.adapter.plan.Section;
import dev.tufa.cluster.exchange.KeyGroups;
import dev.tufa.storage.job.JobPlan;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.SavedBytes;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.jspecify.annotations.Nullable;

/**
 * A section's states in Flink's keyed state: under each key group and for each state, the bytes of
 * a snapshot on one machine by key. Only the keys that changed are written, once a checkpoint.
 */
final class SavedKeys {
  private final CheckpointableKeyedStateBackend<Integer> backend;
  private final List<KeyedState<?>> states;
  private final List<List<Integer>> routingInKeys;
  private final List<MapState<String, byte[]>> saved = new ArrayList<>();

  /** By state, where a savepoint of format 1 has its keys. */
  private final Map<Integer, MapState<String, byte[]>> savedByPlace = new HashMap<>();

  /** {@code pipeline} is the section's part of the plan's. */
  SavedKeys(KeyedStateBackend<Integer> backend, JobPlan plan, Pipeline pipeline, Section section)
      throws Exception {
    this.backend = (CheckpointableKeyedStateBackend<Integer>) backend;
    states = pipeline.states();
    routingInKeys = section.routingInKeys();
    Set<String> ids = pipeline.statesById().keySet();
    List<String> places = new ArrayList<>(plan.formatOneIds());
    places.removeAll(Sets.difference(plan.pipeline().statesById().keySet(), ids));
    for (String id : ids) {
      if (places.contains(id)) {
        savedByPlace.put(saved.size(), open("keys " + places.indexOf(id)));
      }
      saved.add(
          open(
              "format " + SavedBytes.FORMAT + ": " + Hashing.murmur3_128().hashUnencodedChars(id)));
    }
  }

  private MapState<String, byte[]> open(String name) throws Exception {
    return backend.getPartitionedState(
        VoidNamespace.INSTANCE,
        VoidNamespaceSerializer.INSTANCE,
        new MapStateDescriptor<>(name, Types.STRING, TypeInformation.of(byte[].class)));
  }

  void restore() throws Exception {
    Set<Integer> converted = new HashSet<>();
    for (int group : backend.getKeyGroupRange()) {
      backend.setCurrentKey(KeyGroups.flinkKey(group));
      for (int i = 0; i < states.size(); i++) {
        restore(states.get(i), saved.get(i), SavedBytes.FORMAT);
        MapState<String, byte[]> old = savedByPlace.get(i);
        if (old != null && !old.isEmpty()) {
          restore(states.get(i), old, 1);
          old.clear();
          converted.add(i);
        }
      }
    }
    // The next checkpoint has all their keys, in today's format.
    converted.stream()
        .map(states::get)
        .forEach(state -> state.slots().intStream().forEach(state::changed));
  }

  private static void restore(KeyedState<?> state, MapState<String, byte[]> keys, int format)
      throws Exception {
    for (Map.Entry<String, byte[]> entry : keys.entries()) {
      state.restore(entry.getKey().getBytes(StandardCharsets.ISO_8859_1), entry.getValue(), format);
    }
  }

  void saveChanges() {
    for (int i = 0; i < states.size(); i++) {
      int index = i;
      states.get(i).drainChanges((key, bytes) -> save(index, key, bytes));
    }
  }

  private void save(int index, byte[] key, byte @Nullable [] bytes) {
    List<@Nullable Object> values = states.get(index).valuesOf(key);
    List<@Nullable Object> routing = new ArrayList<>();
    routingInKeys.get(index).forEach(place -> routing.add(values.get(place)));
    backend.setCurrentKey(KeyGroups.flinkKey(KeyGroups.of(routing)));
    // An array cannot be the key of a map, and this text has the same bytes.
    String name = new String(key, StandardCharsets.ISO_8859_1);
    try {
      if (bytes == null) {
        saved.get(index).remove(name);
      } else {
        saved.get(index).put(name, bytes);
      }
    } catch (Exception e) {
      throw new TufaException(ErrorCode.STORAGE, "Flink cannot keep a key's state: " + e, e);
    }
  }
}
