package dev.tufa.adapter.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.relation.ViewRelation;
import dev.tufa.storage.log.Layout;
import dev.tufa.storage.store.Definition;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The version of each stream's columns that an object was made with. A rule's state holds rows of
 * that version, so the rule goes on reading it: it does not see a column that is added, it sees one
 * that is renamed under the new name, and one that is dropped or widened is NULL and has no name
 * that it uses.
 */
public final class Pins {
  private static final String PROPERTY = "columns of ";
  private static final String GONE = " (gone)";

  private final Catalog catalog;
  private final boolean keepsNames;
  private final Map<String, String> properties;
  private final Map<String, Relation> views = new ConcurrentHashMap<>();

  Pins(Catalog catalog, Definition definition) {
    this.catalog = catalog;
    keepsNames = catalog.kind(definition.kind()).reliance() == Reliance.FIRST_COLUMNS;
    properties =
        Map.copyOf(Maps.filterKeys(definition.properties(), name -> name.startsWith(PROPERTY)));
  }

  /** The pins, as properties, of an object that reads these. A first version needs none. */
  public static Map<String, String> of(CatalogScope scope, Set<String> dependencies) {
    Map<String, String> pins = new TreeMap<>();
    for (Listing listing : scope.beneath(dependencies)) {
      if (listing.object().relation() instanceof StreamRelation
          && scope.withoutLocals().relation(listing.name()) instanceof StreamRelation stream
          && stream.layout().version() > 1) {
        pins.put(PROPERTY + stream.log().id(), Integer.toString(stream.layout().version()));
      }
    }
    return pins;
  }

  static void renew(Map<String, String> properties, CatalogScope scope, Set<String> dependencies) {
    properties.keySet().removeIf(name -> name.startsWith(PROPERTY));
    properties.putAll(of(scope, dependencies));
  }

  /** The relation of a listing, in the scope that has these pins. */
  Relation apply(Listing listing, Relation relation, CatalogScope scope) {
    if (relation instanceof StreamRelation stream) {
      return pinned(stream);
    }
    if (!(relation instanceof ViewRelation)
        || scope.beneath(listing.dependencies()).stream()
            .noneMatch(
                each ->
                    each.object().relation() instanceof StreamRelation stream
                        && !pinned(stream).equals(stream))) {
      return relation;
    }
    Relation view = views.get(listing.name());
    if (view == null) {
      Blueprint blueprint =
          Designs.of(catalog, listing.entry().definition(), scope, Creation.Occasion.RESTORING);
      view = requireNonNull(blueprint.opener().apply(listing.entry()).relation());
      views.put(listing.name(), view);
    }
    return view;
  }

  /** Whether a pinned relation has a column that is gone. */
  static boolean lacksColumns(Relation relation) {
    return relation.schema().names().stream().anyMatch(name -> name.endsWith(GONE));
  }

  private StreamRelation pinned(StreamRelation stream) {
    Layout now = stream.layout();
    int version = Integer.parseInt(properties.getOrDefault(PROPERTY + stream.log().id(), "1"));
    if (version == now.version()) {
      return stream;
    }
    Layout then = stream.log().layouts().get(version);
    int[] places = then.placesIn(now);
    List<Column> columns = new ArrayList<>();
    List<Integer> ids = new ArrayList<>(then.ids());
    for (int i = 0; i < places.length; i++) {
      Column column = then.schema().column(i);
      Column next = places[i] < 0 ? null : now.schema().column(places[i]);
      if (next != null && keepsNames) {
        columns.add(new Column(column.name(), next.type(), next.nullable()));
      } else if (next != null && then.canHold(i, next)) {
        columns.add(new Column(next.name(), column.type(), column.nullable()));
      } else if (keepsNames) {
        throw new TufaException(
            ErrorCode.OBJECT_IN_USE, "It sends the column " + column.name() + ".");
      } else {
        ids.set(i, Layout.NO_COLUMN);
        columns.add(new Column(column.name() + " " + i + GONE, column.type()));
      }
    }
    Layout layout = new Layout(version, new Schema(columns), ids, then.timeColumn());
    return new StreamRelation(stream.name(), stream.log(), layout, stream.timing(), stream.plays());
  }
}
