from core.charts import Axis as Axis
