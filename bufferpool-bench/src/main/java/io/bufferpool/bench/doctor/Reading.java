package io.bufferpool.bench.doctor;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.Attribute;
import javax.management.InstanceNotFoundException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;

/**
 * A bean's attributes at one moment. They are read by name, because the pool may be of a release
 * that lacks some. An entry of a map has a name such as {@code Writes.EVICTION}.
 */
record Reading(Map<String, Object> values) {
  /** Reads those of some attributes that the bean has. It has none once it is unregistered. */
  static Reading of(MBeanServerConnection server, ObjectName bean, List<String> attributes)
      throws IOException {
    Map<String, Object> values = new HashMap<>();
    try {
      for (Attribute each :
          server.getAttributes(bean, attributes.toArray(String[]::new)).asList()) {
        if (each.getValue() instanceof TabularData map) {
          for (Object row : map.values()) {
            CompositeData entry = (CompositeData) row;
            values.put(each.getName() + "." + entry.get("key"), entry.get("value"));
          }
        } else if (each.getValue() != null) {
          values.put(each.getName(), each.getValue());
        }
      }
    } catch (InstanceNotFoundException e) {
      return new Reading(Map.of());
    } catch (ReflectionException e) {
      throw new IOException(e);
    }
    return new Reading(values);
  }

  boolean has(String name) {
    return values.containsKey(name);
  }

  /** Returns a whole number, or 0 if the bean lacks it. */
  long count(String name) {
    return values.get(name) instanceof Number number ? number.longValue() : 0;
  }

  /** Returns a share, or NaN if the bean lacks it. */
  double share(String name) {
    return values.get(name) instanceof Number number ? number.doubleValue() : Double.NaN;
  }

  List<String> texts(String name) {
    return values.get(name) instanceof String[] texts ? List.of(texts) : List.of();
  }
}
