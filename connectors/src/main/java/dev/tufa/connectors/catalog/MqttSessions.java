package dev.tufa.connectors.catalog;

import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.connectors.mqtt.MqttBroker;
import dev.tufa.connectors.worker.Secrets;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Map;
import java.util.Optional;

/** What the catalog knows of the sessions that sources and sinks have at MQTT brokers. */
final class MqttSessions {
  private static final String MAY_USE_MQTT_5 = "mqtt 5";

  private MqttSessions() {}

  /**
   * Whether a source goes on with a session from data of format 1. Those were all made over MQTT
   * 3.1.1, and not every broker lets MQTT 5 resume one.
   */
  static boolean beganOnMqtt3(Clause clause) {
    Creation creation = clause.creation();
    if (!creation.restoring()) {
      boolean continues =
          clause.inherited("id").isPresent()
              && creation.scope().find(creation.name()).flatMap(MqttSessions::mqtt).isPresent();
      if (!continues || clause.inherited(MAY_USE_MQTT_5).isPresent()) {
        creation.properties().put(MAY_USE_MQTT_5, "true");
      }
    }
    return !creation.properties().containsKey(MAY_USE_MQTT_5);
  }

  /** A broker gives a client id's session to whoever connected last. */
  static void refuseShared(Clause clause, Settings options, Map<String, String> environment) {
    if (!clause.type().equals("mqtt") || options.find("client_id") == null) {
      return;
    }
    Optional<String> session = session(clause, environment);
    for (Listing listing : clause.creation().scope().listings()) {
      if (!listing.name().equalsIgnoreCase(clause.creation().name())
          && mqtt(listing).flatMap(other -> session(other, environment)).equals(session)) {
        throw new TufaException(
            ErrorCode.INVALID_PARAMETER,
            "The %s has this client_id at this broker already, and each would take the other's session. Choose another, or leave it out."
                .formatted(listing.describe()));
      }
    }
  }

  private static Optional<Clause> mqtt(Listing listing) {
    return listing.object() instanceof Listed listed && listed.clause().type().equals("mqtt")
        ? Optional.of(listed.clause())
        : Optional.empty();
  }

  private static Optional<String> session(Clause clause, Map<String, String> environment) {
    try {
      Settings options =
          new Settings(new Secrets(clause.written().asWritten(), environment).options());
      return Optional.of(new MqttBroker("", options, clause.files()).session());
    } catch (TufaException e) {
      return Optional.empty(); // It has failed for that, and holds no session.
    }
  }
}
