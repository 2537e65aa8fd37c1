// Engine is drivel's side of bench/engine.py. For each JSON array of texts on
// standard input, it prints the seconds that the model took to classify them.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/drivel-go/drivel/models"
)

func main() {
	ctx := context.Background()
	model, err := models.OpenClassifier(ctx, models.Spec{URI: os.Args[1]})
	if err != nil {
		log.Fatal(err)
	}
	for in := json.NewDecoder(os.Stdin); in.More(); {
		var texts []string
		if err := in.Decode(&texts); err != nil {
			log.Fatal(err)
		}
		inputs := make([]models.Input, len(texts))
		for i, text := range texts {
			inputs[i].Text = text
		}
		start := time.Now()
		if _, err := model.Classify(ctx, inputs); err != nil {
			log.Fatal(err)
		}
		fmt.Println(time.Since(start).Seconds())
	}
}
